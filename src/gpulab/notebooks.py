"""Notebooks as files: their cells, and whether one is still as the course published it."""

import hashlib
import json
from typing import Any

from gpulab.errors import GpulabError
from gpulab.files import decode


def parse_notebook(data: bytes) -> dict[str, Any]:
    try:
        notebook = dict(json.loads(decode(data)))
        for cell in notebook["cells"]:
            source_of(cell).encode()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise GpulabError(f"The notebook is damaged: {error!r}.") from None
    return notebook


def source_of(cell: Any) -> str:
    return "".join(cell.get("source", ""))


def stamp(notebook: Any) -> dict[str, str]:
    """Hashes of what was written and of what was printed. A published notebook holds its own as metadata.gpulab."""
    cells = notebook["cells"]
    sources = [source for cell in cells if (source := source_of(cell).strip())]
    printed = ["".join("".join(output.get("text", "")) for output in cell.get("outputs", [])) for cell in cells]
    return {
        name: hashlib.sha256(json.dumps(list(filter(None, parts))).encode()).hexdigest()[:16]
        for name, parts in (("sources", sources), ("outputs", printed))
    }


def differs(data: bytes, *parts: str) -> bool:
    """From the published notebook, in "sources" or "outputs". One that has no stamp is the learner's own."""
    try:
        notebook = parse_notebook(data)
        return any(notebook["metadata"]["gpulab"][part] != stamp(notebook)[part] for part in parts)
    except (GpulabError, KeyError, TypeError, AttributeError):
        return True
