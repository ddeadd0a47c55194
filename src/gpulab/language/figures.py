"""A figure whose labels are Chinese when it is saved. It brings its own font, since a bare machine has none."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, ticker
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.figure import Figure
from matplotlib.text import Text

from gpulab.language.choice import is_chinese
from gpulab.language.translating import label

FONT = Path(__file__).with_name("font") / "NotoSansCJKsc-subset.otf"  # made by scripts/subset_font.py


@cache
def _family() -> str:
    font_manager.fontManager.addfont(FONT)
    entry = replace(font_manager.fontManager.ttflist.pop(), name="GPU Lab Chinese")
    font_manager.fontManager.ttflist += [entry, replace(entry, weight=700)]  # or bold text would log a warning
    return entry.name


def _translate_ticks(axis: Axis) -> None:
    """Their texts are made again each time that they are drawn."""
    english = axis.get_major_formatter()
    if isinstance(english, ticker.FuncFormatter | ticker.FixedFormatter | StrCategoryFormatter):
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, place: label(english(value, place))))


class ChineseFigure(Figure):
    _is_translated = False

    def savefig(self, *arguments: Any, **options: Any) -> None:
        if not self._is_translated:
            self._is_translated = True
            for axis in self.findobj(Axis):
                _translate_ticks(axis)
            for text in self.findobj(Text):
                text.set_text(label(text.get_text()))
                families = [*text.get_fontfamily(), _family()]
                text.set_fontfamily(families[::-1] if "$" in text.get_text() else families)  # a formula takes the first
        super().savefig(*arguments, **options)


def blank_figure(width: float, height: float) -> Figure:
    """In inches, on white, so that it reads the same in a dark theme. It never touches pyplot's state."""
    kind = ChineseFigure if is_chinese() else Figure
    return kind(figsize=(width, height), dpi=100, layout="constrained", facecolor="white")
