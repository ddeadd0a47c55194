"""A draft, and the pieces that it is made of. Every piece is scrubbed as it is made."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gpulab.fences import fenced
from gpulab.privacy import scrub, scrub_code
from gpulab.tables import markdown_table

_TODO = "**TODO:**"
_MOST_LINES, _MOST_COLUMNS = 80, 500
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@dataclass(frozen=True, repr=False)
class Draft:
    title: str
    sections: tuple[tuple[str, str], ...]  # (heading, text)
    warnings: tuple[str, ...] = ()  # for the author, and no part of the draft

    @property
    def markdown(self) -> str:
        return "\n\n".join([f"# {self.title}", *(f"## {heading}\n\n{text}" for heading, text in self.sections)]) + "\n"

    @property
    def todo(self) -> list[str]:
        """What only the author can write, and has not."""
        return [name for name, text in [("Title", self.title), *self.sections] if _TODO in text.partition("\n")[0]]

    def __repr__(self) -> str:
        return self.markdown


def prose(text: str | None, question: str) -> str:
    return scrub(text.strip()) if text and text.strip() else f"{_TODO} {question}"


def inline(text: str) -> str:
    return f"`{scrub(text)}`"


def code(text: str, language: str) -> str:
    return fenced(scrub_code(text, "hip" if language in ("c++", "cpp") else language), language)


def output(text: str) -> str:
    """A long one keeps its beginning and its end. It is scrubbed first, as half a token would go unnoticed."""
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in scrub(_ESCAPES.sub("", text)).rstrip().split("\n")]
    if (extra := len(lines) - _MOST_LINES) > 0:
        lines[_MOST_LINES // 4 : _MOST_LINES // 4 + extra] = [f"[{extra:,} lines left out]"]
    cut = (line if len(line) <= _MOST_COLUMNS else f"{line[:_MOST_COLUMNS]} [cut]" for line in lines)
    return fenced("\n".join(cut) or "(no output)", "text")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> str:
    cells = ([f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows)
    return scrub(markdown_table(headings, cells, right=range(left, len(headings))))
