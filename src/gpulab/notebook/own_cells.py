"""What %%check does: a cell is a kernel of one's own, to be checked against a reference file, timed and tuned."""

import re
from pathlib import Path

from IPython.display import display

from gpulab.errors import GpulabError
from gpulab.exercises.checker import check
from gpulab.files import shorten
from gpulab.language.translating import say
from gpulab.measure.results import Measurement
from gpulab.notebook.answering import cell_file
from gpulab.notebook.figures import show_figure
from gpulab.notebook.roofline_picture import draw_roofline
from gpulab.notebook.stepping import offer_debugger
from gpulab.notebook.text import show_source

_DEFINES_PYTHONS_SOLVE = re.compile(r"(?m)^def solve\b|^(import|from) triton\b")


def show_roofline(measurement: Measurement) -> None:
    """For a kernel of your own that a GPU has timed."""
    if not measurement.roof:
        raise GpulabError("Only a kernel of your own that was timed on a GPU has a place on the roofline.")
    show_figure(draw_roofline(measurement.roof, measurement.points, measurement.title), "the roofline")


def run_own(text: str, reference: Path, timed: bool, tuned: bool) -> None:
    file = cell_file(text, ".py" if _DEFINES_PYTHONS_SOLVE.search(text) else ".hip")
    display(verdict := check(file=file, reference=reference))
    offer_debugger(verdict, "run this cell again")
    if verdict.passed and timed:
        from gpulab.api.bench import bench_checked

        display(measurement := bench_checked(file, reference, {}))
        if measurement.roof:
            show_roofline(measurement)
    if verdict.passed and tuned:
        from gpulab.agent import optimizer, wording

        run = optimizer.optimize(file=file, reference=reference, on_attempt=lambda log: say(wording.line(log)))
        say(f"\n{wording.summary(run.log)}\nThe best version is {shorten(run.best)}:")
        show_source(run.best)
