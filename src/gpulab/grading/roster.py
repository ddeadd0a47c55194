"""The class list, and whose a hand-in is."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.exercises.personal import student_key
from gpulab.grading.sheets import ID_HEADINGS, read_table

_HEADINGS = {
    "student": ID_HEADINGS,
    "name": "name|student name|full name|姓名|学生姓名|學生姓名|名字|student|学生",
    "given": "first name|given name|名",
    "family": "last name|surname|family name|姓|姓氏",
    "email": "email|email address|邮箱|电子邮箱",
}


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9\u00c0-\u024f]+|[^\W_a-z0-9]+", _folded(text))


def name_key(name: str) -> str:
    """The same for "Family, Given" and "Given Family", and for a Chinese name with a space in it."""
    words = _words(name)
    return " ".join(sorted(words)) if re.search("[a-z]", "".join(words)) else "".join(words)


def _only(students: Iterable[Student]) -> Student | None:
    found = list(students)
    return found[0] if len(found) == 1 else None


@dataclass(frozen=True)
class Roster:
    students: tuple[Student, ...] = ()

    def by_id(self, text: str) -> Student | None:
        """Spreadsheets drop leading zeros, so those matter only where two IDs differ in nothing else."""
        close = [student for student in self.students if student_key(student.id) == student_key(text)]
        return _only(close) or _only(student for student in close if _folded(student.id) == _folded(text))

    def by_name(self, name: str) -> Student | None:
        return _only(each for each in self.students if each.name and name_key(each.name) == name_key(name))

    def by_email(self, email: str) -> Student | None:
        return _only(each for each in self.students if each.email and _folded(each.email) == _folded(email))

    def named_in(self, origin: str) -> list[Student]:
        """Those whose ID, or else whose name, is in a path as an LMS writes it."""
        words, text = _words(origin), _folded(origin)

        def has_id(student: Student) -> bool:
            # A short number is more likely a date's, a copy's or the LMS's own, unless a file's name starts with it.
            key, whole = student_key(student.id), _folded(student.id)
            if len(long := key if len(key) > 3 else whole) > 3 and re.search(
                f"(?<![a-z0-9])0*{re.escape(long)}(?![a-z0-9])", text
            ):
                return True
            return bool(re.search(f"(?:^|/)0*{re.escape(key)}[/_.-]", text))

        def has_name(student: Student) -> bool:
            parts = _words(student.name)
            joined = {"".join(parts[n:] + parts[:n]) for n in range(len(parts))}
            in_a_phrase = len(name := "".join(parts)) > 1 and not re.search("[a-z]", name) and name in text
            return bool(parts) and (set(parts) <= set(words) or bool(joined & {*words}) or in_a_phrase)

        def is_part(student: Student, other: Student) -> bool:
            own, longer = _words(student.name), _words(other.name)
            return set(own) < set(longer) or ("".join(own) in "".join(longer) and own != longer and len(own) == 1)

        if found := list(filter(has_id, self.students)):
            return found
        found = list(filter(has_name, self.students))
        return [student for student in found if not any(is_part(student, other) for other in found)]

    def identify(self, claimed: Student, origin: str) -> tuple[Student | None, str]:
        """Who gets the marks, and a doubt for the instructor if there is one. A notebook may claim no ID."""
        named = self.named_in(origin)
        if student := self.by_id(claimed.id) if claimed.id else _only(named):
            namesake = self.by_name(claimed.name)
            others = [other for other in [*named, namesake] if other and other != student]
            doubt = (
                f"It gives the ID {student.id}, but its name or its file's is that of {others[0].id}." if others else ""
            )
            return student, doubt
        if claimed.id and (student := self.by_name(claimed.name) or _only(named)):
            return student, f"It gives the ID {claimed.id}, which is not on the roster, and was matched by name."
        return claimed if claimed.id else None, ""


def read_roster(path: Path) -> tuple[Roster, list[str]]:
    """And a warning for each row that is left out."""
    students: dict[str, Student] = {}
    warnings = []
    for entry in read_table(path, _HEADINGS, ["student"])[0]:
        parts = entry["given"], entry["family"]
        name = entry["name"] or (" ".join(parts) if "".join(parts).isascii() else "".join(parts[::-1])).strip()
        student = Student(entry.student(), name, entry["email"])
        if not re.search(r"\w", student.id) or re.match(r"(?i)total\b|合计|总计|共\s*\d|#", student.id):
            warnings.append(f"{entry.place} is left out of the roster: it has no student ID.")
        elif (first := students.setdefault(_folded(student.id), student)).name != student.name:
            raise entry.refuse("student", f"which is already the ID of {first.name}")
    if not students:
        raise GpulabError(f"{path} lists no students below its headings.")
    return Roster(tuple(students.values())), warnings
