"""Whose each hand-in is: by the ID in it, by the roster, or by the files that lie with it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from gpulab.course import load_course
from gpulab.exercises.personal import student_key
from gpulab.grading.intake import Received
from gpulab.grading.roster import Roster, Student, name_key

_NUMBER = re.compile(r"(?<![^\W_])[A-Za-z]{0,3}\d{3,}(?![A-Za-z0-9])|\d{5,}")
_GUESSED = "Nothing in it says whose it is: the ID is taken from its path."


@dataclass(frozen=True)
class Claim:
    received: Received
    student: Student
    doubt: str  # about whose it is


def identify_all(received: Iterable[Received], roster: Roster) -> tuple[list[Claim], Roster]:
    """And everyone: the roster, then those whom only a hand-in names."""
    ordered = sorted(received, key=lambda each: (not each.hand_in.student, each.loose, each.origin))
    folders, lessons = _shared(ordered, lambda origin: map(str, origin.parents)), lesson_names()
    numbers = _shared(ordered, lambda origin: _NUMBER.findall(str(origin)))
    neighbours = defaultdict[str, set[Student]](set)
    claims, everyone, declared = [], roster, roster
    for each in ordered:
        claimed, path = Student(each.hand_in.student.strip(), each.hand_in.name), lessons.sub("", each.origin)
        place = _place(PurePosixPath(each.origin), folders, numbers)
        student, doubt = (declared if each.loose else roster).identify(claimed, path)
        if not student:
            beside = neighbours[place]
            student, doubt = (next(iter(beside)), "") if len(beside) == 1 else (Student(place), _GUESSED)
        if student not in everyone.students:
            known = [other for other in everyone.students if _are_one(other, student, everyone)]
            student, everyone = (known[0], everyone) if known else (student, Roster((*everyone.students, student)))
        if claimed.id:
            neighbours[place].add(student)
            declared = everyone
        claims.append(Claim(each, student, doubt))
    return claims, everyone


def lesson_names() -> re.Pattern[str]:
    """To take out of a path before looking for an ID in it: a lesson's number is no student's."""
    return re.compile("|".join(re.escape(each.name) for each in load_course().chapters if each.name[0].isdigit()))


def _are_one(known: Student, new: Student, everyone: Roster) -> bool:
    namesakes = name_key(known.name) == name_key(new.name)
    return known.id.casefold() == new.id.casefold() or (namesakes and everyone.by_id(new.id) == known)


def _shared(received: Sequence[Received], pieces: Callable[[PurePosixPath], Iterable[str]]) -> set[str]:
    """The pieces of paths that several people's files have: under two IDs, or with one exercise twice and no ID."""
    ids, answers = defaultdict(set), Counter[tuple[str, str]]()
    for each in received:
        for piece in set(pieces(PurePosixPath(each.origin))):
            if each.hand_in.student:
                ids[piece].add(student_key(each.hand_in.student))
            else:
                answers.update((piece, name) for name in each.hand_in.files)
    return {piece for piece, own in ids.items() if len(own) > 1} | {key[0] for key, n in answers.items() if n > 1}


def _place(origin: PurePosixPath, shared_folders: set[str], shared_numbers: set[str]) -> str:
    """What one person's files have in common: a number in their own part of the path, or else its first name."""
    top = next((folder for folder in origin.parents if str(folder) in shared_folders), PurePosixPath())
    if not (own := origin.relative_to(top).parts):
        return "."
    numbers = [number for number in _NUMBER.findall("/".join(own)) if number not in shared_numbers]
    return numbers[0] if numbers else str(top / PurePosixPath(own[0]).stem)
