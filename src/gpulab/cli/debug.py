"""gpulab debug"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from gpulab.cli.options import AnswersFolder, Json, Reference, print_json
from gpulab.errors import GpulabError
from gpulab.language.translating import say


def debug(
    what: Annotated[str | None, typer.Argument(metavar="[ID or FILE]", help="An exercise, or a program.")] = None,
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[-- ARGS]", help="For the program.")] = None,
    file: Annotated[Path | None, Option(metavar="F", help="This kernel, not the saved answer.")] = None,
    reference: Reference = None,
    launch: Annotated[int | None, Option(min=0, metavar="N", help="Record this launch, not the symptom's.")] = None,
    block: Annotated[int | None, Option(min=0, metavar="N", help="Likewise, a block or a Triton program.")] = None,
    thread: Annotated[int | None, Option(min=0, metavar="N", help="Likewise, a thread of that block.")] = None,
    arch: Annotated[str | None, Option(metavar="A", help="In place of gfx1100 or gfx942.")] = None,
    flag: Annotated[list[str] | None, Option(help="For a program's compiler, as in --flag=-DTILE=32.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE.html", help="Default: in results/.")] = None,
    answers: AnswersFolder = None,
    as_json: Json = False,
) -> None:
    """Record a kernel on the CPU, and write a page on which to step through it."""
    from gpulab.debugger.recording import debug
    from gpulab.files import shorten
    from gpulab.measure.ladder import results_folder

    if output and output.suffix.lower() not in (".html", ".htm"):
        raise GpulabError(f"The debugger writes a web page, so give {output} the ending .html.")
    recording = debug(
        what, *arguments or (), file=file, reference=reference, launch=launch, block=block, thread=thread,
        arch=arch, flags=flag or (), answers=answers,
    )  # fmt: skip
    recording.save(page := output or results_folder() / f"debug-{Path(what or file or '').stem}.html")
    if as_json:
        return print_json({"file": str(page), "symptom": recording.symptom})
    say(f"{recording.symptom}\nOpen {shorten(page)} in a browser.".strip())
