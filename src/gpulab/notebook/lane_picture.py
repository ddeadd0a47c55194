"""Which lanes of a wave take part in each of its steps."""

from typing import TYPE_CHECKING

import numpy as np

from gpulab.errors import GpulabError
from gpulab.notebook.exploring import explore
from gpulab.notebook.figures import BLUE, GREEN, GREY, ORANGE, PALE, PURPLE, RED, new_figure
from gpulab.notebook.tracing import Trace, action

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = {"read": BLUE, "write": ORANGE, "atomic": PURPLE, "barrier": RED}  # votes and shuffles are green
_MOST_LABELLED, _MOST_DRAWN = 32, 300


def draw_lanes(trace: Trace, wave: int = 0) -> "Figure":
    """A row for each step of one wave of the first block. Arithmetic leaves no step."""
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    every, size = trace.steps(wave), trace.arch.wave_size
    if not every:
        raise GpulabError(f"Wave {wave} of the first block of {trace.name} has no access, vote or barrier to draw.")
    steps = every[:_MOST_DRAWN]
    colours = {step.op: _COLOURS.get(step.op, GREEN) for step in steps}
    cells = np.full((len(steps), size, 3), to_rgb(PALE))
    for row, step in enumerate(steps):
        cells[row, list(step.lanes)] = to_rgb(colours[step.op])

    labelled = len(steps) <= _MOST_LABELLED
    figure = new_figure(9, 1.7 + 0.23 * len(steps) if labelled else 5)
    axes = figure.subplots()
    axes.imshow(cells, aspect="auto", interpolation="nearest")
    axes.vlines(np.arange(size + 1) - 0.5, -0.5, len(steps) - 0.5, color="white", linewidth=1)
    axes.set_xticks([*range(0, size, 8), size - 1])
    axes.set(xlabel="lane", ylabel="time runs down" if len(steps) > 4 else "")
    if labelled:
        axes.hlines(np.arange(len(steps) + 1) - 0.5, -0.5, size - 0.5, color="white", linewidth=2)
        names = [f"line {step.line.number if step.line else '?'}: {action(step)}" for step in steps]
        axes.set_yticks(range(len(steps)), names, fontsize=9)
        for row, step in enumerate(steps):
            axes.text(size - 0.2, row, f" {len(step.lanes)}", va="center", color=GREY, fontsize=9)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    keys = [Patch(color=colour, label=name) for name, colour in {**colours, "idle": PALE}.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False, fontsize=9)

    active = sum(len(step.lanes) for step in every) / (len(every) * size)
    count = f"{'at least ' if trace.launch.trace_is_cut else ''}{len(every):,} step{'s' * (len(every) > 1)}"
    cut = f" (the first {len(steps)} are drawn)" if len(steps) < len(every) else ""
    figure.suptitle(f"{trace.title}\nwave {wave}: {count}, {active:.0%} of lanes active{cut}", fontsize=11)
    return figure


def show_lanes(trace: Trace, wave: int | None = None) -> None:
    """With a control for the wave, which starts at `wave`, or else at the first that has a step."""

    def active_lanes(wave: int) -> "Figure":
        return draw_lanes(trace, wave)

    waves = sorted({step.wave for step in trace.steps()}) or [0]
    explore(active_lanes, wave=(waves, waves[0] if wave is None else wave))
