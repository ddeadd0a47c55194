"""Which files a Triton source consists of."""

import hashlib
import re
from pathlib import Path

from gpulab.files import read_text

_IMPORT = re.compile(r"^\s*(?:from|import)\s+(\w+)", re.MULTILINE)


def with_imports(source: Path) -> dict[Path, str]:
    """The text of the source, and of the files beside it that it imports."""
    texts: dict[Path, str] = {}
    waiting = [source]
    while waiting:
        if (path := waiting.pop()) not in texts:
            texts[path] = read_text(path)
            waiting += filter(Path.is_file, (path.with_name(f"{name}.py") for name in _IMPORT.findall(texts[path])))
    return texts


def content_hash(source: Path) -> str:
    return hashlib.sha256("\0".join(sorted(with_imports(source).values())).encode()).hexdigest()
