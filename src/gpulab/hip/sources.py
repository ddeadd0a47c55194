"""Which files a HIP source consists of."""

import codecs
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.files import read_bytes
from gpulab.machine.process import may_read

# Any quoted or bracketed name on a directive's line: this finds `#define HEADER "tile.h"` too.
_DIRECTIVE = re.compile(rb"^(?:\xef\xbb\xbf)?(?:[ \t]|/\*.*?\*/)*#(?:.*\\\r?\n)*.*", re.MULTILINE)
_FILE_NAME = re.compile(rb'"([^"\n\0]{1,255})"|<([^<>\n\0]{1,255})>')


def source_path(file: str | Path) -> Path:
    path = Path(file).expanduser().resolve()
    data = read_bytes(path)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise GpulabError(f"{path} is saved as UTF-16, which compilers cannot read. Save it as UTF-8.")
    if b"\0" in data:
        raise GpulabError(f"{path} is not a text file. Give the .hip source, not a compiled program.")
    if re.search(r'["\n]', str(path)):
        raise GpulabError(f"Compilers cannot include {path}. Rename it without quotes or line breaks.")
    return path


def with_includes(source: Path, folders: Sequence[Path] = ()) -> dict[Path, bytes]:
    """The content of the source and of every local file that it might include, whatever its #if lines say."""
    contents: dict[Path, bytes] = {}
    waiting = [source]
    while waiting:
        path = waiting.pop()
        if path not in contents:
            contents[path] = read_bytes(path)
            waiting += _named_files(contents[path], [path.parent, *folders])
    return contents


def _named_files(content: bytes, folders: Sequence[Path]) -> Iterator[Path]:
    for directive in _DIRECTIVE.findall(content):
        for quoted, bracketed in _FILE_NAME.findall(directive):
            for folder in folders:
                candidate = folder / os.fsdecode(quoted or bracketed)
                if os.path.isfile(candidate) and may_read(candidate):
                    yield candidate.resolve()


def content_hash(source: Path) -> str:
    """Of the source and its includes, whatever their place and line endings. Results name their kernels by it."""
    contents = sorted(data.replace(b"\r\n", b"\n") for data in with_includes(source).values())
    return hashlib.sha256(b"\0".join(contents)).hexdigest()
