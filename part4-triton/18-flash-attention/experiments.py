"""The chapter's measurements. Each needs a GPU; `observe` runs one, or else recalls its recorded result."""

import runpy
from contextlib import suppress
from functools import partial
from pathlib import Path

import torch

from gpulab import tritonkit
from gpulab.measure.timer import cold_times

HERE = Path(__file__).parent
SOURCES = [*sorted(HERE.glob("kernels/*.py")), LADDER := HERE / "benchmarks.py"]
SHAPES = [{"batch": 1, "heads": 8, "n": 512, "d": 64}, {"batch": 3, "heads": 7, "n": 1531, "d": 128}]


def other_shapes():
    """The forward pass at a small shape and an awkward one. A back end that this card lacks is left out."""
    ladder, rows = runpy.run_path(str(LADDER)), []
    rungs = {name: tritonkit.load(HERE / file).solve for name, file in list(ladder["RUNGS"].items())[2:]}
    for shape in SHAPES:
        problem = ladder["forward"]("cuda", **shape)
        calls = {name: partial(solve, *problem.arguments) for name, solve in rungs.items()}
        for name, call in calls.items():
            problem.output.fill_(torch.nan)
            call()
            assert ((problem.output - problem.expected).abs() <= problem.tolerance).all(), name
        for name, call in problem.other_baselines.items():
            with suppress(RuntimeError):
                call()
                calls[name] = call
        rows.append({**shape, "ms": cold_times(calls, rounds=40)})
    return rows


EXPERIMENTS = [other_shapes]
