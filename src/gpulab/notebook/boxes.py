"""The labelled rectangle of which the lessons' diagrams are made."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle


def box(
    axes: Axes,
    x: float,
    y: float,
    width: float,
    height: float,
    colour: Any,
    text: object = "",
    size: float = 9,
    edge: Any = "white",
    **style: Any,
) -> None:
    """`style` is for the rectangle. The text stands in its middle, above it, and takes no room in the layout."""
    rectangle = axes.add_patch(Rectangle((x, y), width, height, facecolor=colour, edgecolor=edge, **style))
    if label := str(text):
        centre, above = (x + width / 2, y + height / 2), rectangle.get_zorder() + 2
        axes.text(*centre, label, ha="center", va="center", size=size, zorder=above, in_layout=False)
