"""What lessons call to show things. Presentation only."""

from gpulab.notebook.figures import explore, plot_bench, show_figure
from gpulab.notebook.magics import last_run
from gpulab.notebook.overview import show_chapters, show_progress
from gpulab.notebook.text import show_source, show_table

__all__ = [
    "explore",
    "last_run",
    "plot_bench",
    "show_chapters",
    "show_figure",
    "show_progress",
    "show_source",
    "show_table",
]
