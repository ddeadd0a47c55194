"""Brings a folder from one release to another. Only a file that is still as it was released is ever overwritten."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gpulab.distribution.bundle import File
from gpulab.files import read_bytes, write_whole
from gpulab.notebooks import differs, parse_notebook

ADDED, UPDATED, REMOVED, KEPT = "added", "updated", "removed", "kept"


@dataclass(frozen=True)
class Change:
    path: Path
    outcome: str  # ADDED, UPDATED, REMOVED or KEPT
    other: Path | None = None  # beside an updated file, the learner's; beside a kept one, the course's


@dataclass(frozen=True)
class Released:
    """Enough of a released file to tell what a learner did to it."""

    sha256: str
    sources: str = ""  # from a notebook's stamp


def released(name: str, content: bytes) -> Released:
    is_stamped = name.endswith(".ipynb") and not differs(content, "sources")
    sources = parse_notebook(content)["metadata"]["gpulab"]["sources"] if is_stamped else ""
    return Released(hashlib.sha256(content).hexdigest(), sources)


def merge(root: Path, old: Mapping[str, Released], new: Mapping[str, File]) -> list[Change]:
    """If this is interrupted, calling it again finishes the work."""
    changes = (_merge_file(root / name, old.get(name), new.get(name)) for name in sorted({*old, *new}))
    return [change for change in changes if change]


def _merge_file(path: Path, old: Released | None, new: File | None) -> Change | None:
    if not path.exists():
        return Change(_write(path, new), ADDED) if new else None
    content = read_bytes(path)
    if new and (content == new.content or old == released(path.name, new.content)):
        return None
    here = released(path.name, content)
    if not new:
        if here != old:
            return Change(path, KEPT)
        path.unlink()
        return Change(path, REMOVED)
    if here == old:
        return Change(_write(path, new), UPDATED)
    if old and old.sources and here.sources == old.sources:  # it was run, and not edited
        mine = _write_beside(path, "mine", File(content))
        return Change(_write(path, new), UPDATED, mine)
    return Change(path, KEPT, _write_beside(path, "new", new))


def _write(path: Path, file: File) -> Path:
    write_whole(path, file.content)
    if file.executable:
        path.chmod(path.stat().st_mode | 0o111)
    return path


def _write_beside(path: Path, label: str, file: File) -> Path:
    """As NAME.label.EXT, or NAME.label-2.EXT if that holds something else."""
    names = (path.with_stem(f"{path.stem}.{label}{f'-{n}' if n > 1 else ''}") for n in count(1))
    return _write(next(name for name in names if not name.exists() or read_bytes(name) == file.content), file)
