"""A profiler's recording in a notebook."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gpulab.notebook.figures import show_figure

if TYPE_CHECKING:
    from gpulab.traces.recording import Recording


def show_timeline(
    *recordings: "Recording",
    titles: tuple[str, ...] | None = None,
    window_ms: tuple[float, float] | None = None,
    colours_from: Iterable["Recording"] = (),
) -> None:
    """One panel for each recording, on one scale. Two are called Before and After, unless they have `titles`.

    A kernel keeps its colour in all the figures that have the same `colours_from`.
    """
    from gpulab.traces.timeline import timeline

    if titles is None:
        titles = ("Before", "After") if len(recordings) == 2 else ()
    figure = timeline(*recordings, titles=titles, window_ms=window_ms, colours_from=colours_from)
    show_figure(figure, "a timeline of kernels, copies and calls")
