"""Scores each known error against a log."""

import re
from dataclasses import dataclass

from gpulab.troubleshooting.logs import Log
from gpulab.troubleshooting.table import KnownError, known_errors

# A .hip file and HIP's function names prove nothing: the course runs them on NVIDIA too.
_VENDOR_MARKS = {
    "amd": r"gfx\d|rocm|radeon|amdgpu|amd_serialize|hiperror(?!_t)|hipcc|hsa_|torch_use_hip",
    "nvidia": r"sm_\d\d|nvcc|nvidia|geforce|cudaerror",
}
_LEADING_WORDS = re.compile(r"[\w:/=,-]*(?![?*{])")


@dataclass(frozen=True)
class Hit:
    error: KnownError
    score: int
    span: tuple[int, int]  # of its strongest sign, in the log's text


def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern.replace(" ", ""), text)


def _find_sign(sign: str, text: str) -> re.Match[str] | None:
    """A plain search for the sign's first words comes first, since on a long log it is far quicker."""
    pattern = sign.replace(" ", "")
    words = _LEADING_WORDS.match(pattern)
    start = text.find(words[0] if words else "")
    return re.compile(pattern).search(text, start) if start >= 0 else None


def _hit(error: KnownError, text: str) -> Hit | None:
    seen = [(weight, found.span()) for sign, weight in error.signs.items() if (found := _find_sign(sign, text))]
    if not seen or not _search(error.needs, text):
        return None
    weight, span = max(seen, key=lambda sign: sign[0])
    score = weight + sum(change for clue, change in error.clues.items() if _search(clue, text))
    return Hit(error, score, span) if score > 0 else None


def find_hits(log: Log) -> list[Hit]:
    """The likeliest first. Of two that score the same, the earlier in the log may have caused the later."""
    hits = [hit for error in known_errors() if (hit := _hit(error, log.text))]
    if any(hit.error.vendor for hit in hits):
        vendors = [vendor for vendor, marks in _VENDOR_MARKS.items() if _search(marks, log.text)]
        hits = [hit for hit in hits if not vendors or hit.error.vendor in ("", *vendors)]
    return sorted(hits, key=lambda hit: (-hit.score, hit.span[0]))
