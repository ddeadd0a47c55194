"""Packs up everything that a learner made, and brings a backup or a hand-in back without losing newer work."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import msgspec

from gpulab.course import course_root, load_course
from gpulab.errors import GpulabError
from gpulab.exercises.answers import Answers, open_answers
from gpulab.exercises.catalogue import all_exercises
from gpulab.files import decode, read_bytes, require_format, write_whole
from gpulab.grading.archives import Allowance, is_litter, is_zip, read_zip, write_zip
from gpulab.grading.hand_in import MANIFEST, read_hand_in
from gpulab.grading.submission import reflection_path, zip_destination
from gpulab.measure.ladder import results_folder
from gpulab.notebooks import differs

FORMAT = 1
INDEX = "backup.json"
RESTORED, SAME, KEPT = "restored", "already here", "kept"
_LARGEST_RESULT = 4 << 20  # traces beyond this can be recorded again


@dataclass(frozen=True)
class Restored:
    path: Path
    outcome: str  # RESTORED, SAME or KEPT
    other: Path | None = None  # where the version that lost is


def backup(output: str | Path | None = None, *, answers: str | Path | None = None) -> tuple[Path, list[str]]:
    """The zip, and the names in it: all answers, finished or not, results, and notebooks that were edited or run."""
    root, saved = course_root(), open_answers(answers)
    path = zip_destination(output, f"backup-{datetime.now():%Y-%m-%d-%H%M%S}.zip")
    files = {f"answers/{name}": file for name, file in _files(saved.folder) if name.name != ".lock"}
    files |= {f"results/{name}": file for name, file in _files(results_folder()) if _is_small(file)}
    for folder in (root, *(chapter.folder for chapter in load_course().chapters)):
        changed = [file for file in folder.glob("*.ipynb") if differs(read_bytes(file), "sources", "outputs")]
        files |= {f"course/{os.path.relpath(file, root)}": file for file in changed}
    files = {name: file for name, file in files.items() if file.resolve() != path.resolve()}
    if not files:
        raise GpulabError(f"There is nothing to back up: {saved.folder} is empty, and no notebook has changed.")
    index = {"format": FORMAT, "saved": {name: file.stat().st_mtime for name, file in files.items()}}
    write_zip(path, {INDEX: json.dumps(index, indent=1), **{name: read_bytes(file) for name, file in files.items()}})
    return path, list(files)


def _is_small(file: Path) -> bool:
    return file.stat().st_size <= _LARGEST_RESULT


def _files(folder: Path) -> Iterator[tuple[PurePosixPath, Path]]:
    for file in sorted(folder.rglob("*")):
        if file.is_file() and not is_litter(name := PurePosixPath(file.relative_to(folder))):
            yield name, file


def restore(file: str | Path, *, answers: str | Path | None = None) -> list[Restored]:
    """Where both sides have work, the newer takes the file's place and the other is kept too."""
    saved = Answers(Path(answers).resolve()) if answers else open_answers()
    homes = {"answers": saved.folder, "results": results_folder(), "course": course_root()}
    starters = {saved.path(exercise): exercise for exercise in all_exercises().values()}
    done = []
    for name, content, changed in _contents(Path(file).expanduser(), saved):
        if name.parts[0] not in homes or (name.parts[0] == "course" and name.suffix != ".ipynb"):
            continue
        path = homes[name.parts[0]].joinpath(*name.parts[1:])
        present = read_bytes(path) if path.exists() else None
        if present == content:
            done.append(Restored(path, SAME))
            continue
        if exercise := starters.get(path):
            is_work = saved.text(exercise) is not None
        else:
            is_work = present is not None and (path.suffix != ".ipynb" or differs(present, "sources"))
        newer_here = is_work and path.stat().st_mtime >= changed
        # A lesson that was only run gives way to any backup, but its outputs may have cost GPU time.
        was_run = present is not None and path.suffix == ".ipynb" and differs(present, "outputs")
        other = None
        if present is not None and (is_work or was_run) and ".verdicts" not in name.parts:
            loser, when = (content, changed) if newer_here else (present, path.stat().st_mtime)
            stamp = f"{datetime.fromtimestamp(when, UTC):%Y-%m-%dT%H%M%S.%f}"
            other = path.with_stem(f"{path.stem}.{stamp[:-7]}")
            if exercise:
                other = saved.folder / "history" / exercise.id / f"{stamp}{path.suffix}"
            write_whole(other, loser)
        if not newer_here:
            write_whole(path, content)
            os.utime(path, (changed, changed))
        done.append(Restored(path, KEPT if newer_here else RESTORED, other))
    return done


def _contents(file: Path, saved: Answers) -> list[tuple[PurePosixPath, bytes, float]]:
    """Each file's name, content and time of change."""
    if not is_zip(data := read_bytes(file)):
        raise GpulabError(f"{file} is no zip. Give a file that `gpulab backup` or `gpulab submit` wrote.")
    try:
        files = read_zip(data, Allowance(bytes=4 << 30, files=200_000))
    except GpulabError as error:
        raise GpulabError(f"{file}: {error}") from None
    tops = sorted((name for name in files if name.name in (INDEX, MANIFEST)), key=lambda name: len(name.parts))
    if not tops:
        raise GpulabError(f"{file} is neither a backup nor a hand-in: it holds no {INDEX} or {MANIFEST}.")
    inside = {name.relative_to(tops[0].parent): files[name] for name in files if tops[0].parent in name.parents}
    if tops[0].name == MANIFEST:
        hand_in = read_hand_in(files[tops[0]], {})
        times = {f"answers/{name}": changed for name, changed in hand_in.saved.items()}
        for path, text in (
            (reflection_path(saved, hand_in.task), hand_in.reflection),
            (saved.student_file, hand_in.student),
        ):
            inside |= {PurePosixPath("answers", path.name): text.encode()} if text else {}
    else:
        try:
            require_format(index := json.loads(decode(files[tops[0]])), FORMAT, file)
            times = msgspec.convert(index["saved"], dict[str, float])
        except (ValueError, KeyError) as error:
            raise GpulabError(f"{file}: its {INDEX} is damaged ({error}).") from None
    now = datetime.now().timestamp()
    return [
        (name, content, max(0.0, min(times.get(str(name), 0.0), now)))
        for name, content in inside.items()
        if name.parts[1:]
    ]
