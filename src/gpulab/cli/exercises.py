"""gpulab list, check, hint and solution"""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from gpulab.cli.options import AnswersFolder, Json, Reference, TargetName, print_json
from gpulab.errors import GpulabError
from gpulab.language.translating import label, say, translated, translated_source

ExerciseId = Annotated[str, typer.Argument(metavar="ID")]


def _required(with_optional_tasks: bool) -> set[str]:
    from gpulab.grading.rubric import load_rubric

    tasks = load_rubric().tasks.values()
    return {name for task in tasks if with_optional_tasks or not task.optional for name in task.points}


def list_exercises(answers: AnswersFolder = None, as_json: Json = False) -> None:
    """List the exercises and your progress."""
    from gpulab.course.chapters import course_root
    from gpulab.exercises.answers import open_answers
    from gpulab.exercises.catalogue import all_exercises
    from gpulab.exercises.personal import is_personal
    from gpulab.exercises.verdict import PASSED
    from gpulab.tables import table

    saved, root = open_answers(answers), course_root()
    required, graded = _required(with_optional_tasks=False), _required(with_optional_tasks=True)
    rows = [
        {
            "id": exercise.id,
            "task": exercise.task,
            "chapter": exercise.folder.name,
            "title": exercise.title,
            "status": saved.status(exercise),
            "required": exercise.id in required,
            "graded": exercise.id in graded,
            "personal": is_personal(exercise),
            "language": exercise.language,
            "level": exercise.level,
            "solution": os.path.relpath(exercise.solution, root),
            "starter": os.path.relpath(exercise.starter, root),
        }
        for exercise in all_exercises().values()
    ]
    if as_json:
        return print_json({"exercises": rows})
    columns = ["task", "chapter", "id", "status", "level", "title"]
    marked = [{**row, "id": f"{row['id']} {'*' if row['required'] else '+'}"} if row["graded"] else row for row in rows]
    marked = [{**row, "status": label(row["status"]), "level": label(row["level"])} for row in marked]
    print(table(columns, [[row[column] or "" for column in columns] for row in marked], left=len(columns)))
    say(f"\n{sum(row['status'] == PASSED for row in rows)} of {len(rows)} passed. * is required for a hand-in.")
    if graded - required:
        say("+ is graded if you hand in its optional task.")


def _chosen(name: str | None, file: Path | None, required: bool) -> list[Any]:
    from gpulab.exercises.catalogue import all_exercises, select

    if file and (name := name or file.stem) not in all_exercises():
        select(name if name != file.stem else None)  # a misspelt name gets its own message
        raise GpulabError(
            f"Say which one exercise the file answers: gpulab check ID --file {file}\n"
            f"Or, for a kernel of your own: gpulab check --file {file} --reference REF.py"
        )
    needed = _required(with_optional_tasks=name is not None) if required else None
    return [each for each in select(name) if needed is None or each.id in needed]


def check(
    name: Annotated[str | None, typer.Argument(metavar="[ID or TASK]", help="Default: every exercise.")] = None,
    file: Annotated[Path | None, typer.Option(metavar="F", help="Check this file, not the saved answer.")] = None,
    reference: Reference = None,
    answers: AnswersFolder = None,
    target: TargetName = None,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Whose variant. Default: your own.")] = None,
    required: Annotated[bool, typer.Option("--required", help="Check only what a hand-in needs.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Repeat the same random inputs.")] = None,
    as_json: Json = False,
) -> None:
    """Check answers, or your own kernel, on the emulator, at 32 and 64 lanes, and on the GPU."""
    from gpulab.exercises import checker

    verdicts = []
    for exercise in [checker.subject(name, file, reference)] if reference else _chosen(name, file, required):
        verdicts.append(checker.check(exercise, file, answers=answers, target=target, seed=seed, student=student))
        if not as_json:
            print(translated(verdicts[-1], exercise.folder), flush=True)
    if as_json:
        print_json({"results": [verdict.to_json() for verdict in verdicts]})
    elif len(verdicts) != 1:
        say(
            f"\n{sum(v.passed for v in verdicts)} of {len(verdicts)} passed."
            if verdicts
            else f"{name} has no exercises."
        )
    raise typer.Exit(0 if all(verdict.passed for verdict in verdicts) else 1)


def hint(name: ExerciseId, number: Annotated[int, typer.Argument(min=1, metavar="[NUMBER]")] = 1) -> None:
    """Show one of an exercise's hints."""
    from gpulab.exercises.catalogue import find_exercise

    exercise = find_exercise(name)
    hints = exercise.hints
    if number > len(hints):
        raise GpulabError(f"{name} has {len(hints)} hints. For the solution: gpulab solution {name}")
    following = f"gpulab hint {name} {number + 1}" if number < len(hints) else f"gpulab solution {name}"
    print(translated(f"Hint {number} of {len(hints)}: {hints[number - 1]}", exercise.folder))
    print(label("Next:"), following)


def solution(name: ExerciseId) -> None:
    """Show an exercise's solution."""
    from gpulab.exercises.catalogue import find_exercise
    from gpulab.files import read_text

    exercise = find_exercise(name)
    print(translated_source(read_text(exercise.solution), exercise.language != "hip", exercise.folder), end="")
