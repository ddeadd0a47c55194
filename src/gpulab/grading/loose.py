"""The answers in a notebook or a bare file, which has no manifest to say what it is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

from gpulab.course.ipynb import exercise_cells, parse_notebook, source_of
from gpulab.errors import GpulabError
from gpulab.exercises.personal import EXAMPLE, student_key, unquoted
from gpulab.exercises.spec import Exercise
from gpulab.files import decode
from gpulab.grading.files import Received
from gpulab.grading.hand_in import LONG, HandIn, answer_texts
from gpulab.grading.rubric import Rubric

_SUFFIXES = {".hip": ("hip",), ".cpp": ("hip",), ".cu": ("hip",), ".py": ("python", "triton")}
_TEXT_SUFFIX = re.compile(r"(\.txt)+$")
_MOST_VERSIONS = 5  # of one exercise in one notebook
_STUDENT_LINE = re.compile(r"(?m)^\s*%student(?:[ \t]+([^\s#]{1,100}))?")
_STUDENT_SAID = re.compile(
    r"(?:Your student ID (?:is|was .*, and is now) |你的学号(?:是|已从.*改为) ?)(\S{1,100}?)(?:\.(?:\s|$)|。)"
)


def _plain_name(path: PurePosixPath) -> str:
    return unicodedata.normalize("NFKC", path.name).casefold().strip()


def spelt_anyhow(name: str) -> str:
    """A pattern for an id in a file's name, with any separators between its words or none."""
    return rf"(?<![a-z]){'[-_ .]*'.join(map(re.escape, re.split('[-_]', name.casefold())))}(?![a-z])"


def is_notebook(path: PurePosixPath, start: bytes) -> bool:
    return ".ipynb" in _plain_name(path) or bool(re.match(rb'\W{0,8}\{\s*"(cells|nbformat)"', start))


def exercise_named(path: PurePosixPath, rubric: Rubric) -> Exercise | None:
    """The one that a file answers, through letter case, separators, copy marks, added names and `.txt`."""
    whole = _plain_name(path)
    name = _TEXT_SUFFIX.sub("", whole)
    suffix = re.search(r"\.(hip|cpp|cu|py)(?![a-z0-9])[^.]*$", name)
    if not suffix and name == whole:
        return None
    languages = _SUFFIXES[f".{suffix[1]}"] if suffix else ("hip", "python", "triton")
    found = [(match, each) for each in rubric.exercises.values() if (match := re.search(spelt_anyhow(each.id), name))]
    longest = [
        exercise
        for match, exercise in found
        if not any(
            other.span() != match.span() and other.start() <= match.start() and match.end() <= other.end()
            for other, _ in found
        )
    ]
    fitting = [exercise for exercise in longest if exercise.language in languages]
    if len(fitting) > 1:
        raise GpulabError(f"Its name fits {' and '.join(each.id for each in fitting)}. Rename it after one of them.")
    if longest and not fitting:
        raise GpulabError(f"It is named after {longest[0].id}, but an answer to that is called {longest[0].file_name}.")
    return fitting[0] if fitting else None


def reflection_task(path: PurePosixPath, rubric: Rubric) -> str | None:
    name = _plain_name(path)
    tasks = [task for task in rubric.tasks if re.search(spelt_anyhow(f"{task}-reflection"), name)]
    return tasks[0] if tasks and name.endswith((".md", ".txt")) else None


def from_reflection(task: str, data: bytes, student: str, origin: str) -> Received:
    return Received(HandIn(task=task, student=student, reflection=decode(data).strip()[:LONG]), origin, loose=True)


def from_answer(exercise: Exercise, data: bytes, student: str, origin: str, rubric: Rubric) -> list[Received]:
    texts = answer_texts({exercise.file_name: data})
    if exercise.is_untouched(texts[exercise.file_name]):
        raise GpulabError(f"It is empty, or the starter of {exercise.id} unchanged.")
    return list(_by_task({exercise.id: texts[exercise.file_name]}, student, origin, (), rubric))


def from_notebook(data: bytes, origin: str, rubric: Rubric) -> list[Received]:
    """Where an exercise has several cells, each is a version of its own, so that the best can count."""
    notebook, exercises = parse_notebook(data), rubric.exercises
    versions, held = defaultdict[str, list[str]](list), set()
    for _, name, source in exercise_cells(notebook):
        held.add(name)
        if name in exercises and not exercises[name].is_untouched(source):
            (text,) = answer_texts({exercises[name].file_name: source.encode()}).values()
            versions[name] += [] if text in versions[name] else [text]
    if not versions:
        raise GpulabError("It is a notebook with no answered %%exercise cell.")
    # One of the course's notebooks that has a replaced exercise, and lacks its successor, is from before the change.
    is_the_courses = isinstance(notebook.get("metadata"), dict) and "gpulab" in notebook["metadata"]
    predates = tuple(
        each.id
        for each in exercises.values()
        if is_the_courses and each.replaces in held and each.id not in held
        if each.replaces in exercises and exercises[each.replaces].folder == each.folder
    )
    student, found = _student_of(notebook), list[Received]()
    for texts in zip_longest(*(reversed(own[-_MOST_VERSIONS:]) for own in versions.values())):
        answers = {name: text for name, text in zip(versions, texts, strict=True) if text}
        found += _by_task(answers, student, origin, predates, rubric)
    return found


def _student_of(notebook: Any) -> str:
    """The ID after %student, or else the one that it printed. Nobody's if the notebook gives several."""
    given: list[str] = []
    for cell in notebook["cells"]:
        for line in _STUDENT_LINE.finditer(source_of(cell) if cell.get("cell_type") == "code" else ""):
            printed = "".join("".join(output.get("text", "")) for output in cell.get("outputs", []))
            given += [line[1]] if line[1] else _STUDENT_SAID.findall(printed)
    ids = {student_key(each): each for each in map(unquoted, given) if student_key(each) not in (EXAMPLE, "id", "")}
    return next(iter(ids.values())) if len(ids) == 1 else ""


def _by_task(
    answers: Mapping[str, str], student: str, origin: str, predates: tuple[str, ...], rubric: Rubric
) -> Iterator[Received]:
    for task in rubric.tasks.values():
        if own := sorted(answers.keys() & task.exercises.keys()):
            files = {task.exercises[name].file_name: answers[name] for name in own}
            yield Received(HandIn(task=task.id, student=student, files=files), origin, loose=True, predates=predates)
