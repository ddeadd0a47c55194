"""Brings a folder from one release to another. Nothing that the learner wrote is overwritten without a copy."""

import glob
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gpulab.course.ipynb import exercise_cells, origin, parse_notebook
from gpulab.distribution.bundle import File
from gpulab.distribution.carrying import Work
from gpulab.distribution.releases import Released, content_hash, released
from gpulab.errors import GpulabError
from gpulab.exercises.answer_cells import stored_cells
from gpulab.exercises.answers import answers_of
from gpulab.files import decode, read_bytes, write_whole
from gpulab.language.choice import EDITION, twin_of
from gpulab.language.translating import chinese_comments

ADDED, UPDATED, REMOVED, KEPT = "added", "updated", "removed", "kept"


@dataclass(frozen=True)
class Change:
    path: Path
    outcome: str  # ADDED, UPDATED, REMOVED or KEPT
    other: Path | None = None  # beside an updated file, the learner's; beside a kept one, the course's


def merge(root: Path, old: Mapping[str, Released], new: Mapping[str, File]) -> list[Change]:
    """If this is interrupted, calling it again finishes the work."""
    try:
        work = _work_in(root, old, new)
        # Removals come first: a new file may take the name of a dropped folder.
        changes = [_drop(root, name, old[name]) for name in sorted(old.keys() - new.keys())]
        changes += [_bring(root / name, old.get(name), new[name], work) for name in sorted(new)]
        changes += [_fill_twin(root, change.path, new, work) for change in changes if change and change.other]
    except (OSError, GpulabError) as error:
        cause = f"Cannot change {error.filename}: {error.strerror}." if isinstance(error, OSError) else error
        raise GpulabError(f"{cause} No work is lost. Mend that, and run the command again to finish.") from None
    return [change for change in changes if change]


def _work_in(root: Path, old: Mapping[str, Released], new: Mapping[str, File]) -> Work:
    """From all the lessons, since an exercise may have moved to another."""
    lessons = {root / name: old.get(name) for name in sorted({*old, *new}) if name.endswith(".ipynb")}
    stamps = {path: origin(_content(path) or b"") or {} for path in lessons}
    return Work(
        answers_of(root),
        list(stored_cells(lessons)),
        _starters(root, old, new),
        {path for path, file in lessons.items() if file and stamps[path].get("sources") == file.sources},
    )


def _starters(root: Path, old: Mapping[str, Released], new: Mapping[str, File]) -> set[str]:
    """The hashes of both releases' starters, in both languages."""
    own = {name: file.sha256 for name, file in old.items() if "/starters/" in name}
    texts = [
        chinese_comments(decode(content), name.endswith(".py"), (root / name).parents[1])
        for name, sha256 in own.items()
        if (content := _content(root / name)) and content_hash(content) == sha256
    ]
    lessons = (parse_notebook(file.content) for name, file in new.items() if name.endswith(f".{EDITION}.ipynb"))
    texts += [starter for lesson in lessons for _, _, starter in exercise_cells(lesson)]
    theirs = {content_hash(file.content) for name, file in new.items() if "/starters/" in name}
    return {*own.values(), *theirs, *(content_hash(f"{text.strip()}\n".encode()) for text in texts)}


def _content(path: Path) -> bytes | None:
    """None for a link or a folder, which only the learner can have put in a file's place."""
    return read_bytes(path) if path.is_file() and not path.is_symlink() else None


def _drop(root: Path, name: str, old: Released) -> Change | None:
    if not os.path.lexists(path := root / name):
        return None
    if (content := _content(path)) is None or released(name, content) != old:
        return Change(path, KEPT)
    path.unlink()
    for folder in (root / parent for parent in Path(name).parents[:-1]):
        if folder.is_symlink() or any(child.name != "__pycache__" for child in folder.iterdir()):
            break
        shutil.rmtree(folder)
    return Change(path, REMOVED)


def _bring(path: Path, old: Released | None, new: File, work: Work) -> Change | None:
    is_notebook, latest = path.suffix == ".ipynb", released(path.name, new.content)
    if not os.path.lexists(path):
        return Change(_write(path, File(work.put_into(new.content)) if is_notebook else new), ADDED)
    if old == latest and not is_notebook:
        return None
    content = _content(path)
    if is_notebook and content is not None and (old or origin(content)):
        return _bring_lesson(path, content, old, new.content, work)
    here = None if content is None else released(path.name, content)
    if latest in (old, here):
        return None
    if here and here == old:
        return Change(_write(path, new), UPDATED)
    return Change(path, KEPT, write_beside(path, "new", new))


def _bring_lesson(path: Path, content: bytes, old: Released | None, new: bytes, work: Work) -> Change | None:
    here, latest = released(path.name, content), released(path.name, new)
    # The learner's copy may be older than the release that the folder holds, and its stamp tells.
    is_current = old == latest and origin(content) in (None, origin(new))
    if is_current or (lesson := work.put_into(new)) == content or (here == latest and lesson == new):
        return None
    mine = None
    if here not in (old, latest):
        shutil.copystat(path, mine := write_beside(path, "mine", File(content)))
    _write(path, File(lesson))
    for offered in path.parent.glob(f"{glob.escape(path.stem)}.new*.ipynb"):
        if (spare := _content(offered)) and released(path.name, spare) in (old, latest):
            offered.unlink()
    return Change(path, UPDATED, mine)


def _fill_twin(root: Path, english: Path, new: Mapping[str, File], work: Work) -> Change | None:
    """An earlier gpulab adds the Chinese twin of a worked lesson with no work in it."""
    published = new.get(twin_of(english).relative_to(root).as_posix())
    if english.suffix != ".ipynb" or not published or _content(twin_of(english)) != published.content:
        return None
    lesson = work.put_into(published.content)
    return None if lesson == published.content else Change(_write(twin_of(english), File(lesson)), UPDATED)


def _write(path: Path, file: File) -> Path:
    write_whole(path, file.content)
    if file.executable:
        path.chmod(path.stat().st_mode | 0o111)
    return path


def write_beside(path: Path, label: str, file: File) -> Path:
    """As NAME.label.EXT, or NAME.label-2.EXT if that holds something else."""
    names = (path.with_stem(f"{path.stem}.{label}{f'-{n}' if n > 1 else ''}") for n in count(1))
    return _write(next(name for name in names if not os.path.lexists(name) or _content(name) == file.content), file)
