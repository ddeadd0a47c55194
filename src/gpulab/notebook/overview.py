"""The start page's list of chapters, and the learner's progress."""

import os

from gpulab.course import load_course
from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import all_exercises
from gpulab.exercises.verdict import PASSED
from gpulab.notebook.text import show, show_table


def show_chapters() -> None:
    exercises = all_exercises().values()
    lines = ["| Chapter | Task | Exercises |", "|:--|:--|--:|"]
    for chapter in load_course().chapters:
        link = f"[{chapter.title()}]({os.path.relpath(chapter.notebook)})"
        count = sum(exercise.folder == chapter.folder for exercise in exercises)
        lines.append(f"| {link} | {chapter.task or 'appendix'} | {count or ''} |")
    show(markdown="\n".join(lines), plain="\n".join(lines))


def show_progress() -> None:
    answers, exercises, rows = open_answers(), all_exercises().values(), []
    for task in load_course().tasks:
        own = [exercise for exercise in exercises if exercise.task == task.id]
        left = [exercise.id for exercise in own if answers.status(exercise) != PASSED]
        if own:
            rows.append([task.id, task.title, f"{len(own) - len(left)} of {len(own)}", left[0] if left else ""])
    show_table(["task", "", "passed", "next exercise"], rows, left=4)
