"""gpulab language, and the commands' help in that language"""

from typing import Annotated, Any

import typer

from gpulab.cli.options import Json, print_json
from gpulab.language.choice import CHINESE, choose, chosen
from gpulab.language.translating import say, translated


def language(
    name: Annotated[str | None, typer.Argument(metavar="[en|zh]", help="English or Chinese.")] = None,
    as_json: Json = False,
) -> None:
    """Show or choose the language of messages."""
    if name is not None:
        choose(name)
    code, origin = chosen()
    if as_json:
        return print_json({"language": code, "chosen_by": origin})
    say("Messages are in Chinese (zh)." if code == CHINESE else "Messages are in English (en).")
    if origin == "GPULAB_LANG":
        say("GPULAB_LANG decides that. Unset it to use the stored choice.")
    elif name is None:
        say("To change that, run `gpulab language en` or `gpulab language zh`.")


def translate_help(command: Any) -> None:
    for each in (command, *command.params):
        each.help = getattr(each, "help", None) and translated(each.help)
    for each in getattr(command, "commands", {}).values():
        translate_help(each)
