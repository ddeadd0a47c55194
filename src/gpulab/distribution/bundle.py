"""The course's files as one zip, which a wheel carries. The build loads this file alone, so it imports no other."""

import io
import os
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

IN_PACKAGE = "gpulab/distribution/course.zip"
# The toolkit's source is included, so that every command of the README works in the copy.
_TOP = (
    *("part[0-9]*", "appendix", "tasks", "docs", "jupyter", "scripts", "src", "tests", "website", "[A-Z]*.md"),
    *("start.ipynb", "start.zh-CN.ipynb", "zh-CN.po"),
    *("LICENSE", "course.toml", "pyproject.toml", "activate-rocm.sh", "conftest.py", "notebook_setup.py"),
    *(".gitignore", ".gitattributes", ".clang-format"),
)
_LEFT_BY_USE = ("__pycache__", ".*", "vector_add", "results", "Untitled*", "*.new*", "*.mine*")


class File(NamedTuple):
    content: bytes
    executable: bool = False


def _walk(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            if not any(fnmatch(child.name, pattern) for pattern in _LEFT_BY_USE):
                yield from _walk(child)


def from_folder(root: Path) -> dict[str, File]:
    paths = [path for pattern in _TOP for top in sorted(root.glob(pattern)) for path in _walk(top)]
    return {path.relative_to(root).as_posix(): File(path.read_bytes(), os.access(path, os.X_OK)) for path in paths}


def pack(files: dict[str, File]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(name)  # with no date, so that builds repeat
            entry.external_attr = (0o100755 if file.executable else 0o100644) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unpack(packed: bytes) -> dict[str, File]:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        return {entry.filename: File(archive.read(entry), bool(entry.external_attr >> 16 & 0o100)) for entry in entries}
