"""gpulab grade and demo-class"""

import os
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gpulab.cli.options import Json, print_json
from gpulab.errors import GpulabError
from gpulab.language.translating import label, say

if TYPE_CHECKING:
    from gpulab.grading.admission import Options
    from gpulab.grading.results import Graded

NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run the hand-ins' code with all your rights.")]


def grade(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The hand-ins, as they arrived.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The gradebook's folder. Use the same for every task.")],
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="The class list, CSV or xlsx.")] = None,
    arrivals: Annotated[Path | None, typer.Option(metavar="FILE", help="When each hand-in arrived.")] = None,
    exercises: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of private exercises.")] = None,
    seed_file: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: OUT/private/seed.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Answers at a time. Default: one for each core.")] = None,
    no_sandbox: NoSandbox = False,
    gradescope: Annotated[
        Path | None, typer.Option(metavar="FILE", help="DIR is one hand-in: write results.json.")
    ] = None,
    metadata: Annotated[Path | None, typer.Option(metavar="FILE", help="With --gradescope: its metadata.")] = None,
    task: Annotated[
        str | None, typer.Option("--task", metavar="TASK", help="With --gradescope: the assignment's.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Grade a class's hand-ins by running them again."""
    from gpulab.grading.admission import Options
    from gpulab.grading.gradescope import read_submission, write_results
    from gpulab.grading.rubric import load_rubric

    if (metadata or task) and not gradescope:
        raise GpulabError("--metadata and --task go with --gradescope. Otherwise each hand-in names its own task.")
    if exercises:
        os.environ["GPULAB_EXERCISES"] = str(exercises.resolve())
    if task:
        load_rubric().task(task)
    submission = read_submission(metadata) if gradescope else None
    graded = _grade(folder, out, Options(roster, arrivals, seed_file, not no_sandbox, jobs, submission))
    if gradescope:
        write_results(gradescope, graded, task)
    _tell(graded, out, as_json)


def demo_class(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    task: Annotated[str, typer.Option("--task", metavar="TASK")] = "task4",
    no_sandbox: NoSandbox = False,
) -> None:
    """Make up a small class and grade it, to see the reports."""
    from gpulab.grading.admission import Options
    from gpulab.grading.demo import make_demo

    inbox, roster = make_demo(folder, task)
    print(f"$ gpulab grade {inbox} --out {folder / 'graded'} --roster {roster}", flush=True)
    _tell(_grade(inbox, folder / "graded", Options(roster, sandbox=not no_sandbox)), folder / "graded", as_json=False)


def _grade(folder: Path, out: Path, options: "Options") -> "Graded":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from gpulab.grading import grader

    console = Console(stderr=True)
    # It is drawn by hand: a thread that drew it would not survive the forks.
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        auto_refresh=False,
        disable=not console.is_terminal,
    )
    with bar:
        line = bar.add_task(label("Running answers"), total=None, visible=False)

        def progress(done: int, total: int) -> None:
            bar.update(line, completed=done, total=total, visible=True, refresh=True)
            if not console.is_terminal and (done == total or done % max(1, total // 20) == 0):
                say(f"Running answers: {done} of {total}", file=sys.stderr, flush=True)

        try:
            return grader.grade(folder, out, options, progress)
        except KeyboardInterrupt:
            say("Interrupted. The same command goes on from here.", file=sys.stderr)
            raise typer.Exit(130) from None


def _tell(graded: "Graded", out: Path, as_json: bool) -> None:
    from dataclasses import asdict

    from gpulab.grading.results import REFUSED

    if as_json:
        rows = [
            {"student": row.student.id, "name": row.student.name, "task": row.task.id, "score": row.score}
            | {"max_score": row.task.max_score, "status": row.status, "notes": row.notes}
            | {
                "arrived": row.arrived and row.arrived.isoformat(),
                "exercises": {x.required: x.earned for x in row.lines},
            }
            for row in graded.rows
        ]
        files = [
            {"origin": each.file.origin, "code": each.file.code, "task": each.file.task, "status": each.status}
            | {"student": each.student and each.student.id, "reason": each.note}
            for each in graded.files
        ]
        strays = {each.file.code for each in graded.strays if each.status == REFUSED}
        others = {"refused": [file for file in files if file["code"] in strays], "files": files}
        flags, unmatched = list(map(asdict, graded.flags)), [each.id for each in graded.unmatched]
        return print_json(
            {"grades": rows, **others, "unmatched": unmatched, "flags": flags, "warnings": graded.warnings}
        )
    lines = [f"Warning: {warning}" for warning in graded.warnings]
    lines += [f"{each.status.capitalize()}: {each.file.origin}: {each.note}" for each in graded.strays]
    lines += [f"Refused: {refusal}" for row in graded.rows for refusal in row.refusals]
    lines += [f"Not on the roster: {student.id} {student.name}" for student in graded.unmatched]
    for task, own in graded.by_task().items():
        lines.append(f"{task}: " + ", ".join(f"{n} {status}" for status, n in Counter(r.status for r in own).items()))
    lines += [f"{len(graded.flags)} group(s) of near copies."] if graded.flags else []
    lines += [f"{len(graded.changes)} mark(s) changed since the last run: see changes.csv."] if graded.changes else []
    for line in lines:  # a name must not steer the terminal
        say("".join(character if character.isprintable() else "?" for character in line))
    say(f"Open {out / 'index.html'}. Beside it are the tables, feedback/ and your marks.xlsx.")
