"""Finds the hand-ins in a folder, however they were renamed, wrapped or unpacked on the way."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path, PurePosixPath

import msgspec

from gpulab.errors import GpulabError
from gpulab.files import decode, read_bytes
from gpulab.grading.archives import MOST_BYTES, MOST_FILES, Allowance, is_litter, is_zip, read_zip
from gpulab.grading.hand_in import MANIFEST, HandIn, answer_texts, read_hand_in
from gpulab.grading.rubric import Rubric
from gpulab.notebooks import parse_notebook, source_of

_DEEPEST = 4
_EXPORT_SHARES = 16  # the zips in one file may together unpack to this many times what each may
_PUBLISHED = ("solutions", "starters", "kernels")  # in a copy of the course, these hold no answers
_ENCLOSURES = (".png", ".jpg", ".jpeg", ".pdf", ".doc", ".docx", ".html", ".md")
_OTHER_ARCHIVES = (b"Rar!\x1a", b"7z\xbc\xaf", b"\x1f\x8b")
_REPORTS = ("report.html", "report.md")
_NOT_A_HAND_IN = "It holds no hand-in, no notebook with answered %%exercise cells, and no answer file."
File = bytes | Path


class Received(msgspec.Struct, frozen=True):
    hand_in: HandIn
    origin: str  # its path in the folder, through any zips
    arrived: datetime
    loose: bool = False  # a notebook or a bare answer, which may be one of several
    listed: bool = False  # `arrived` is from the instructor's list, and not the file's date

    @property
    def digest(self) -> str:
        """Classmates' notebooks can be equal in all but their paths."""
        return hashlib.sha256(msgspec.json.encode([self.hand_in, self.origin])).hexdigest()[:24]


class Refused(msgspec.Struct, frozen=True):
    origin: str
    reason: str
    task: str = ""

    @property
    def is_enclosure(self) -> bool:
        """A picture or a document, which is no loss beside a real hand-in."""
        return PurePosixPath(self.origin).suffix.lower() in _ENCLOSURES


def collect(folder: Path, rubric: Rubric, skip: Sequence[Path] = ()) -> tuple[list[Received], list[Refused]]:
    """`folder` may be one file. Whatever lies in a zip arrived when the outermost file did."""
    if not folder.exists():
        raise GpulabError(f"There is no folder {folder}.")
    files: dict[PurePosixPath, File] = {}
    skipped = [path.resolve() for path in skip if not folder.resolve().is_relative_to(path.resolve())]
    for path in sorted(folder.rglob("*")) if folder.is_dir() else [folder]:
        if not path.is_dir() and not any(path.absolute().is_relative_to(other) for other in skipped):
            parts = path.relative_to(folder).parts if folder.is_dir() else [path.name]
            name = PurePosixPath(*(decode(os.fsencode(part)) for part in parts))
            while name in files:  # two names in unknown encodings
                name = name.with_stem(f"{name.stem}_")
            files[name] = path
    wanted = {name: file for name, file in files.items() if not is_litter(name)}
    found = list(_search(wanted, rubric, None, None, 0))
    return [each for each in found if isinstance(each, Received)], [each for each in found if isinstance(each, Refused)]


def _content(file: File) -> bytes:
    if isinstance(file, bytes):
        return file
    if file.is_symlink() or not file.is_file():
        raise GpulabError("It is a link or a special file.")
    if file.stat().st_size > MOST_BYTES:
        raise GpulabError(f"It is far too large: {file.stat().st_size:,} bytes.")
    return read_bytes(file)


def _search(
    files: Mapping[PurePosixPath, File], rubric: Rubric, arrived: datetime | None, shared: Allowance | None, depth: int
) -> Iterator[Received | Refused]:
    """Among the files of the instructor's folder, or of one zip."""
    homes = {name.parent for name in files if name.name == MANIFEST}
    chapters = {name.parent for name in files if name.name == "exercises.py"}
    for name, file in files.items():
        if _is_part_of(name, homes) or (name.parent.parent in chapters and name.parent.name in _PUBLISHED):
            continue
        origin = str(name.parent if name.name == MANIFEST else name)
        try:
            when = arrived or datetime.fromtimestamp(Path(os.fsdecode(file)).lstat().st_mtime).astimezone()
            data = _content(file)
            if name.name == MANIFEST:
                answers = {each.name: _content(files[each]) for each in files if each.parent == name.parent / "answers"}
                hand_in = read_hand_in(data, answers)
                rubric.task(hand_in.task)
                yield Received(hand_in, origin, when)
            elif name.suffix.lower() in (".xlsx", ".docx", ".pptx") and depth:
                continue
            elif is_zip(data) or (name.suffix.lower() == ".zip" and not data.startswith(_OTHER_ARCHIVES)):
                yield from _search_zip(name, data, rubric, when, shared, depth)
            elif data.startswith(_OTHER_ARCHIVES):
                raise GpulabError("It is a rar, 7z or gzip archive. Only zips are opened: unpack it, and grade again.")
            elif loose := _loose(name, data, rubric):
                yield from (Received(hand_in, origin, when, loose=True) for hand_in in loose)
            elif not depth:
                yield Refused(origin, _NOT_A_HAND_IN)
        except (GpulabError, OSError, ValueError) as error:
            yield Refused(origin, str(error).encode(errors="replace").decode())


def _is_part_of(name: PurePosixPath, homes: set[PurePosixPath]) -> bool:
    """Of a hand-in that is unpacked in one of these folders."""
    is_answer = name.parent.name == "answers" and name.parent.parent in homes
    return is_answer or (name.name in _REPORTS and name.parent in homes)


def _search_zip(
    name: PurePosixPath, data: bytes, rubric: Rubric, arrived: datetime, shared: Allowance | None, depth: int
) -> list[Received | Refused]:
    if depth >= _DEEPEST:
        raise GpulabError(f"It lies in {depth} zips, one inside the other.")
    # The outermost may be an LMS's export, in which one student's zip must not use up the others' allowance.
    allowance = shared if shared and depth > 1 else Allowance(within=shared)
    inside = {name / member: content for member, content in read_zip(data, allowance).items()}
    if name / "backup.json" in inside:
        raise GpulabError("It is a backup. A hand-in is made with `gpulab submit`.")
    inner = allowance if depth else Allowance(_EXPORT_SHARES * MOST_BYTES, _EXPORT_SHARES * MOST_FILES)
    return list(_search(inside, rubric, arrived, inner, depth + 1)) or [Refused(str(name), _NOT_A_HAND_IN)]


def _loose(name: PurePosixPath, data: bytes, rubric: Rubric) -> list[HandIn]:
    """What a notebook or a bare answer file answers, for each task."""
    exercises = {key: exercise for task in rubric.tasks.values() for key, exercise in task.exercises.items()}
    student, answered = "", []
    if name.suffix.lower() == ".ipynb":
        for source in (source_of(each) for each in parse_notebook(data)["cells"] if each.get("cell_type") == "code"):
            if cell := re.match(r"\s*%%exercise[ \t]+(\S+).*\n", source):
                answered.append((cell[1], source[cell.end() :].encode()))
            elif own := re.search(r"(?m)^%student[ \t]+([^\s#]{1,100})", source):
                student = own[1]
    else:  # an LMS may put anything before the name, and a copy's number after it
        patterns = {key: rf"(^|[_ -]){re.escape(key)}([ -]?\(?\d\)?)?" for key in sorted(exercises, key=len)[::-1]}
        matches = [key for key, pattern in patterns.items() if re.search(f"{pattern}$", name.stem)]
        answered = [(key, data) for key in matches[:1] if exercises[key].file_name.endswith(name.suffix or "?")]
    texts: dict[str, str] = {}
    for key, content in answered:  # of two cells for one exercise, the later
        if exercise := exercises.get(key):
            text = answer_texts({exercise.file_name: content})[exercise.file_name]
            texts |= {} if exercise.is_untouched(text) else {key: text}
    return [
        HandIn(task=task.id, student=student, files={exercises[key].file_name: texts[key] for key in own_keys})
        for task in rubric.tasks.values()
        if (own_keys := texts.keys() & task.exercises.keys())
    ]
