"""A profiler's recording in a notebook."""

from typing import TYPE_CHECKING

from gpulab.notebook.figures import show_figure

if TYPE_CHECKING:
    from gpulab.traces.recording import Recording


def show_timeline(
    *recordings: "Recording", titles: tuple[str, ...] | None = None, window_ms: tuple[float, float] | None = None
) -> None:
    """One panel for each recording, on one scale. Two are called Before and After, unless they have `titles`."""
    from gpulab.traces.timeline import timeline

    if titles is None:
        titles = ("Before", "After") if len(recordings) == 2 else ()
    show_figure(timeline(*recordings, titles=titles, window_ms=window_ms), "a timeline of kernels, copies and calls")
