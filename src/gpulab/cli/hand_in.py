"""gpulab student, variant, submit, backup and restore"""

from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import AnswersFolder, Json, print_json

Output = Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE.zip", help="Default: in hand-ins/.")]


def student(name: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, answers: AnswersFolder = None) -> None:
    """Set or show your student ID, which chooses your own variant of the exercises that have them."""
    from gpulab.exercises.answers import open_answers

    saved = open_answers(answers)
    if name is not None:
        saved.set_student(name)
    print(f"Your student ID is {saved.student()}." if saved.student() else "No ID is set. Run: gpulab student ID")


def variant(
    name: Annotated[str, typer.Argument(metavar="ID", help="An exercise that differs with the student.")],
    student: Annotated[str | None, typer.Option(metavar="ID", help="Default: your own.")] = None,
    answers: AnswersFolder = None,
) -> None:
    """Show what your variant of an exercise asks for."""
    from gpulab.exercises.answers import open_answers
    from gpulab.exercises.catalogue import find_exercise
    from gpulab.exercises.personal import for_student, statement

    print(statement(for_student(find_exercise(name), student or open_answers(answers).student())))


def submit(
    task: Annotated[str, typer.Argument(metavar="TASK", help="As in task4.")],
    student: Annotated[str, typer.Option(metavar="ID", help="As on your instructor's list.")],
    name: Annotated[str, typer.Option("--name", metavar="NAME")],
    answers: AnswersFolder = None,
    output: Output = None,
    reflection: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default, and saved as: answers/TASK-reflection.md.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a task's hand-in: one zip, with a report that you can post."""
    from gpulab.files import read_text
    from gpulab.grading import submission

    text = read_text(reflection) if reflection else None
    done = submission.submit(task, student, name, answers=answers, output=output, reflection=text)
    if as_json:
        results = [{"id": key, "status": verdict.status} for key, verdict in done.hand_in.verdicts.items()]
        return print_json({"file": str(done.path), "results": results, "warnings": done.warnings})
    print(done)


def backup(output: Output = None, answers: AnswersFolder = None, as_json: Json = False) -> None:
    """Pack all your answers, results and changed notebooks into one zip."""
    from gpulab.files import shorten
    from gpulab.grading import backups

    path, names = backups.backup(output, answers=answers)
    if as_json:
        return print_json({"file": str(path), "files": names})
    print(f"Wrote {shorten(path)}, with {len(names)} files. Download it: a cloud machine's disk does not last.")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")], answers: AnswersFolder = None, as_json: Json = False
) -> None:
    """Bring back a backup or a hand-in. Newer work stays in its place, and no version is lost."""
    from gpulab.files import shorten
    from gpulab.grading import backups

    done = backups.restore(file, answers=answers)
    if as_json:
        files = [{"path": str(d.path), "outcome": d.outcome, "other": d.other and str(d.other)} for d in done]
        return print_json({"files": files})
    for each in done:
        if each.other and each.outcome == backups.KEPT:
            print(f"Kept your newer {shorten(each.path)}. The zip's is {shorten(each.other)}.")
        elif each.other:
            print(f"Restored {shorten(each.path)}. The one from here is {shorten(each.other)}.")
    counts = [
        f"{sum(d.outcome == kind for d in done)} {kind}" for kind in (backups.RESTORED, backups.SAME, backups.KEPT)
    ]
    print(f"Files: {', '.join(counts)}.")
