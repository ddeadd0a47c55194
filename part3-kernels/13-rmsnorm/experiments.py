"""The half-precision rungs at other shapes. `observe` runs this on a GPU, or else recalls its recorded result."""

from dataclasses import replace

import gpulab
from gpulab.measure import worker
from gpulab.measure.ladder import find_benchmark

LADDER = find_benchmark("rmsnorm")
RUNGS = {name: LADDER.folder / file for name, file in LADDER.rungs.items()}
SOURCES = list(RUNGS.values())
SHAPES = {"small": (16, 4096), "awkward": (4099, 5003), "narrow": (65536, 768)}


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
