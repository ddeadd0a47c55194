"""Reading and writing the files that users keep."""

import codecs
import os
import tempfile
from pathlib import Path
from typing import Any

from gpulab.errors import GpulabError


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise GpulabError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def decode(data: bytes) -> str:
    """Text as editors save it: UTF-8 with or without a mark, UTF-16, or GBK."""
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if marked else ["utf-8-sig", "gb18030"]:
        try:
            text = data.decode(encoding)
            break
        except UnicodeDecodeError:
            continue
    else:
        text = data.decode("utf-8", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that an interruption or a full disk leaves the old content."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            os.replace(draft, path)
    except OSError as error:
        raise GpulabError(f"Cannot write {path}: {error.strerror}.") from None


def require_format(data: Any, newest: int, path: Path | str) -> None:
    version = data.get("format") if isinstance(data, dict) else None
    if not isinstance(version, int):
        raise GpulabError(f"{path} has no `format` number. This version of gpulab writes format {newest}.")
    if version > newest:
        raise GpulabError(f"{path} has format {version}, from a newer gpulab. Update the course to open it.")


def shorten(path: Path | str) -> str:
    """A path for people to read: relative, if it lies under the working folder."""
    path = Path(path)
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, FileNotFoundError):  # the working folder may have been deleted
        return str(path)
