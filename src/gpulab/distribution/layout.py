"""`gpulab init`: the installed package's course, in a folder that remembers which release it holds."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import msgspec

import gpulab
from gpulab.distribution import bundle
from gpulab.distribution.merging import Change, Released, merge, released
from gpulab.errors import GpulabError
from gpulab.files import read_bytes, read_text, require_format, write_whole

FORMAT = 1
RECORD = ".course-files.json"
_INSTALLED = Path(gpulab.__file__).resolve().parents[1]  # site-packages, or a checkout's src/


def is_laid_out(folder: str | Path) -> bool:
    return os.path.exists(os.path.join(os.path.expanduser(folder), RECORD))


def init(folder: str | Path) -> list[Change]:
    """Lay out the course, or update a folder that this laid out."""
    try:
        root = Path(os.path.realpath(os.path.expanduser(folder)))
        if root.exists() and not root.is_dir():
            raise GpulabError(f"{root} is a file. Name a folder for the course.")
        old, new = _recorded(root), _installed_course(root)
    except OSError as error:
        raise GpulabError(f"Cannot read {error.filename or 'the working folder'}: {error.strerror}.") from None
    if not old:
        _record(root, {})  # so that a second run can finish an interrupted first
    changes = merge(root, old, new)
    _record(root, {name: released(name, file.content) for name, file in new.items()})
    return changes


def _installed_course(root: Path) -> dict[str, bundle.File]:
    if (packed := _INSTALLED / bundle.IN_PACKAGE).is_file():
        return bundle.unpack(read_bytes(packed))
    if _INSTALLED.parent == root:
        raise GpulabError(
            f"This gpulab is the one inside {root}, so it has nothing newer. To update from a new wheel or a "
            f'git URL, run: uvx --refresh --from WHEEL_OR_URL gpulab init "{root}"'
        )
    if not (_INSTALLED.parent / "course.toml").is_file():
        raise GpulabError(f"This installation of gpulab lacks {packed}. Install it again.")
    return bundle.from_folder(_INSTALLED.parent)


def _recorded(root: Path) -> dict[str, Released]:
    path = root / RECORD
    way_out = "lay out a new folder, and move your work there with `gpulab backup` and `gpulab restore`"
    if not path.exists():
        if (root / "course.toml").exists():
            remedy = "Run `gpulab update` in that git clone" if (root / ".git").exists() else f"To update it, {way_out}"
            raise GpulabError(f"{root} holds a course that `gpulab init` did not lay out. {remedy}.")
        return {}
    try:
        require_format(data := msgspec.json.decode(read_text(path)), FORMAT, path)
        files = msgspec.convert(data.get("files"), dict[str, Released])
        if strays := [name for name in files if name.startswith("/") or ".." in PurePosixPath(name).parts]:
            raise msgspec.ValidationError(f"{strays[0]} is outside the course")
    except msgspec.DecodeError as error:
        raise GpulabError(f"{path} is damaged ({error}). Nothing was changed: {way_out}.") from None
    return files


def _record(root: Path, files: Mapping[str, Released]) -> None:
    write_whole(root / RECORD, msgspec.json.format(msgspec.json.encode({"format": FORMAT, "files": files}), indent=1))
