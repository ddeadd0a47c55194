"""The start page's list of chapters, and the learner's progress."""

import os
from urllib.parse import quote

from gpulab.course.chapters import Chapter, load_course
from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import all_exercises
from gpulab.exercises.verdict import PASSED
from gpulab.language.choice import in_readers_language
from gpulab.language.translating import label, translated
from gpulab.notebook.text import show_markdown
from gpulab.tables import markdown_table


def _link(text: str, chapter: Chapter) -> str:
    return f"[{text}]({quote(os.path.relpath(in_readers_language(chapter.notebook)))})"


def show_chapters() -> None:
    from gpulab.grading.rubric import load_rubric

    labels = {task.id: f"{task.id} (optional)" if task.optional else task.id for task in load_rubric().tasks.values()}
    folders = [exercise.folder for exercise in all_exercises().values()]
    rows = [
        [
            _link(chapter.title(in_readers_language(chapter.notebook)), chapter),
            labels.get(chapter.task or "", "optional"),
            folders.count(chapter.folder) or "",
        ]
        for chapter in load_course().chapters
    ]
    show_markdown(markdown_table(["Chapter", "Task", "Exercises"], rows, right={2}))


def show_progress() -> None:
    from gpulab.grading.rubric import load_rubric

    course, rubric, answers, rows = load_course(), load_rubric(), open_answers(), []
    chapters = {chapter.folder: chapter for chapter in course.chapters}
    for task in map(rubric.task, (task.id for task in course.tasks)):
        own = [name for name, exercise in task.exercises.items() if exercise.folder in chapters]
        left = [name for name in own if answers.status(task.exercises[name]) != PASSED]
        left.sort(key=lambda name: name not in task.points)
        required = [name for name in own if name in task.points]
        passed = [f"{len(set(names) - set(left))} of {len(names)}" if names else "" for names in (required, own)]
        if task.optional and set(required) <= set(left):
            passed[0] = ""  # until the learner takes it up
        sheet = next((chapter for chapter in course.chapters if chapter.name == task.id), None)
        title = translated(f"{task.id}: {task.title}") + f" ({label('optional')})" * task.optional
        following = _link(f"`{left[0]}`", chapters[task.exercises[left[0]].folder]) if left else ""
        is_made = any((course.root / "hand-ins").glob(f"{task.id}-*.zip"))
        handed_in = "made" if is_made else "optional" if task.optional else "not yet"
        hours = f"{task.hours:g}" if task.hours else ""
        rows.append([_link(title, sheet) if sheet else title, hours, *passed, handed_in, following])
    headings = ["Task", "Hours", "Required", "All", "Hand-in", "Next"]
    show_markdown(markdown_table(headings, rows, right={1, 2, 3}))
