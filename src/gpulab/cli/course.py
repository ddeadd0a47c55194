"""gpulab init and update"""

import os
import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gpulab.cli.options import Json, print_json
from gpulab.language.translating import label, say

if TYPE_CHECKING:
    from gpulab.distribution.merging import Change


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")], as_json: Json = False) -> None:
    """Lay out the course in a folder. Run it again to update the lessons; your work stays."""
    from gpulab.distribution import layout, releases

    is_new = not releases.is_laid_out(folder)
    _report(layout.init(folder), as_json)
    if is_new and not as_json:
        print(label("Next:"), "cd", shlex.quote(os.path.expanduser(folder)))
        say("      on an AMD machine: source ./activate-rocm.sh && jupyter lab")
        say("      on any other: jupyter lab, or if that is not found, uv run jupyter lab")


def update(as_json: Json = False) -> None:
    """Bring the course up to date. Each new lesson gets your answers, and your old copy is kept beside it."""
    from gpulab.course.chapters import course_root
    from gpulab.distribution import clone, releases

    _report(changes := clone.update(), as_json)
    if not changes and not as_json and releases.is_laid_out(course_root()):
        say("This folder follows the installed gpulab. For a newer course, install a newer gpulab first.")


def _report(changes: "list[Change]", as_json: bool) -> None:
    from gpulab.distribution.merging import ADDED, KEPT
    from gpulab.files import shorten

    if as_json:
        files = [{"path": str(c.path), "outcome": c.outcome, "other": c.other and str(c.other)} for c in changes]
        return print_json({"files": files})
    for change in changes:
        if change.outcome == KEPT:
            beside = f"The course's new one is {change.other.name}." if change.other else "The course has dropped it."
            say(f"Kept your {shorten(change.path)}. {beside}")
            if change.other and change.path.name in ("course.toml", "pyproject.toml"):
                say(f"  Copy what is new from {change.other.name} into yours: the updated lessons may need it.")
        elif change.other:
            say(f"Updated {shorten(change.path)}, with your answers in it. Your old copy is {change.other.name}.")
    counts = Counter(change.outcome for change in changes)
    say(f"Files: {', '.join(f'{n} {outcome}' for outcome, n in counts.items())}." if changes else "It is up to date.")
    if counts.keys() - {ADDED}:
        say("Reopen any notebooks that are open, and restart their kernels.")
    if any(change.path.name == "pyproject.toml" and change.outcome != ADDED for change in changes):
        say("The packages may have changed: run `source ./activate-rocm.sh` again, or `uv sync`.")
