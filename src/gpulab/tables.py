"""Tables: plain ones, which look the same in a terminal, a notebook and a test, and Markdown ones."""

import io
from collections.abc import Container, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gpulab.language.translating import label, translated


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> str:
    """The first `left` columns are aligned left, and the rest, which hold numbers, right."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, heading in enumerate(headings):
        grid.add_column(Text(label(heading)), justify="left" if column < left else "right")
    for row in rows:
        grid.add_row(*(Text(translated(cell)) for cell in row))
    text = io.StringIO()
    Console(file=text, width=200, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[object]], right: Container[int] = ()) -> str:
    """The columns whose numbers are in `right` are aligned right."""
    rule = "|".join("--:" if column in right else ":--" for column in range(len(headings)))
    heading, *body = (" | ".join(str(cell).replace("|", r"\|") for cell in row) for row in [headings, *rows])
    return "\n".join([f"| {heading} |", f"|{rule}|", *(f"| {row} |" for row in body)])
