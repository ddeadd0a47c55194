"""gpulab student, variant and submit"""

from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import AnswersFolder, Json, Output, print_json
from gpulab.language.translating import say, translated


def student(name: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, answers: AnswersFolder = None) -> None:
    """Set or show your student ID, which chooses your own variant of the exercises that have them."""
    from gpulab.exercises.answers import open_answers

    saved = open_answers(answers)
    if name is not None and (change := saved.set_student(name)):
        return say(change)
    say(f"Your student ID is {saved.student()}." if saved.student() else "No ID is set. Run: gpulab student ID")


def variant(
    name: Annotated[str, typer.Argument(metavar="ID", help="An exercise that differs with the student.")],
    student: Annotated[str | None, typer.Option(metavar="ID", help="Default: your own.")] = None,
    answers: AnswersFolder = None,
) -> None:
    """Show what your variant of an exercise asks for."""
    from gpulab.exercises.answers import open_answers
    from gpulab.exercises.catalogue import find_exercise
    from gpulab.exercises.personal import for_student, statement

    exercise = for_student(find_exercise(name), student or open_answers(answers).student())
    print(translated(statement(exercise), exercise.folder))


def submit(
    task: Annotated[str, typer.Argument(metavar="TASK", help="As in task4.")],
    student: Annotated[
        str | None,
        typer.Option(metavar="ID", help="As on your instructor's list. Default: the stored one."),
    ] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Default: the stored one.")] = None,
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
    say(done)
