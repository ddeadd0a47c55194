"""gpulab record"""

from typing import Annotated

import typer

from gpulab.cli.options import Json, print_json
from gpulab.language.translating import say


def record(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Recordings or chapters. Default: the stale ones.")
    ] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Only name the stale ones. Needs no GPU.")] = False,
    as_json: Json = False,
) -> None:
    """For authors: measure again the results that the lessons show, where their code has changed."""
    from gpulab.api import record as recording

    recipes = recording.chosen(names or ())
    made, failed = [], {}
    for path, trouble in () if only_list else recording.record(recipes):
        if trouble:
            failed[path] = trouble
        else:
            made.append(path)
        if not as_json:
            say(f"Not recorded: {path}\n{trouble}" if trouble else f"Recorded {path}", flush=True)
    stale = [path for path, recipe in recipes.items() if recipe.is_stale()]
    if as_json:
        print_json({"stale": stale, "recorded": made, "failed": failed})
    elif only_list or not recipes:
        say("\n".join(stale) or "No recording is stale.")
    raise typer.Exit(1 if failed else 0)
