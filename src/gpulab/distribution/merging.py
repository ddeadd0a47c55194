"""Brings a folder from one release to another. Only a file that is still as it was released is ever overwritten."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gpulab.distribution.bundle import File
from gpulab.errors import GpulabError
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
    # A clone made by Windows' git and used from WSL2 has other line endings, and they are no edit.
    return Released(hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest(), sources)


def merge(root: Path, old: Mapping[str, Released], new: Mapping[str, File]) -> list[Change]:
    """If this is interrupted, calling it again finishes the work."""
    try:
        # Removals come first: a new file may take the name of a dropped folder.
        changes = [_drop(root, name, old[name]) for name in sorted(old.keys() - new.keys())]
        changes += [_bring(root / name, old.get(name), new[name]) for name in sorted(new)]
    except (OSError, GpulabError) as error:
        cause = f"Cannot change {error.filename}: {error.strerror}." if isinstance(error, OSError) else error
        raise GpulabError(f"{cause} No work is lost. Mend that, and run the command again to finish.") from None
    return [change for change in changes if change]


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


def _bring(path: Path, old: Released | None, new: File) -> Change | None:
    if not os.path.lexists(path):
        return Change(_write(path, new), ADDED)
    if old == (latest := released(path.name, new.content)):
        return None
    if (content := _content(path)) is None:
        return Change(path, KEPT, _write_beside(path, "new", new))
    if (here := released(path.name, content)) == latest:
        return None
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
    return _write(next(name for name in names if not os.path.lexists(name) or _content(name) == file.content), file)
