"""Plain-text tables that look the same in a terminal, a notebook and a test."""

import io
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> str:
    """The first `left` columns are aligned left, and the rest, which hold numbers, right."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, heading in enumerate(headings):
        grid.add_column(Text(heading), justify="left" if column < left else "right")
    for row in rows:
        grid.add_row(*(Text(str(cell)) for cell in row))
    text = io.StringIO()
    Console(file=text, width=200, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
