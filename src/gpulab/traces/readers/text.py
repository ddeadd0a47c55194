"""Opens a profiler's text file, gzipped or not, in whatever encoding it was last saved."""

import codecs
import gzip
import io
from pathlib import Path
from typing import IO, Any

HEAD_BYTES = 1 << 16


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def open_bytes(path: Path) -> Any:
    return gzip.open(path) if is_gzipped(path) else path.open("rb")


def head(path: Path) -> bytes:
    with open_bytes(path) as file:
        return bytes(file.read(HEAD_BYTES))


def open_text(path: Path) -> IO[str]:
    start, encoding = head(path)[:64], "utf-8-sig"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif start.count(0) > len(start) // 3:
        encoding = "utf-16-le" if start[0] else "utf-16-be"
    return io.TextIOWrapper(open_bytes(path), encoding=encoding, errors="replace")
