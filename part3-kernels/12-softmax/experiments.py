"""The ladder at other shapes. It needs a GPU; `observe` runs it, or else recalls its recorded result."""

from dataclasses import replace

import gpulab
from gpulab.measure import worker
from gpulab.measure.ladder import find_benchmark

LADDER = find_benchmark("softmax")
RUNGS = {name: LADDER.folder / file for name, file in list(LADDER.rungs.items())[1:]}  # the first is far too slow
SOURCES = list(RUNGS.values())
SHAPES = {"small": (256, 512), "awkward": (4099, 5003), "long": (1024, 50257)}


def other_shapes():
    """For each shape, the median milliseconds of each rung and of torch, timed and checked as a benchmark is."""
    modules, found = {name: gpulab.load(file) for name, file in RUNGS.items()}, {}
    for label, (rows, cols) in SHAPES.items():
        measured = worker.time(replace(LADDER, shape={"rows": rows, "cols": cols}), gpulab.target(), modules)
        assert all(result.correct for result in measured.results)
        ms = {result.version: result.time.ms for result in measured.results}
        found[label] = {**measured.shape, "ms": ms, "torch_ms": measured.baseline_time.ms}
    return found


EXPERIMENTS = [other_shapes]
