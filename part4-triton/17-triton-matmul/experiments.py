"""The chapter's measurements. Each needs a GPU; `observe` runs one, or else recalls its recorded result."""

import runpy
from functools import partial
from pathlib import Path

import torch

from gpulab import tritonkit
from gpulab.measure.timer import cold_times

HERE = Path(__file__).parent
SOURCES = [*sorted(HERE.glob("kernels/*.py")), LADDER := HERE / "benchmarks.py"]
SHAPES = [(4096, 4096, 4096), (1024, 1024, 1024), (4000, 4112, 2064), (4001, 4099, 2051)]


def each_configuration():
    """Every configuration that this GPU is offered, beside torch, at a large shape, a small one and two ragged ones."""
    tuned, rows = tritonkit.load(HERE / "kernels/matmul_5_autotuned.py"), []
    for m, n, k in SHAPES:
        problem = runpy.run_path(str(LADDER))["matmul"]("cuda", m, n, k)
        a, b, out = problem.arguments
        kernel = tuned.matmul_4_grouped.matmul[tuned.one_program_a_tile(m, n)]
        launch = partial(kernel, a, b, out, m, n, k, *a.stride(), *b.stride(), GROUP=8)
        calls = {
            " x ".join(map(str, config.kwargs.values())): partial(launch, **config.all_kwargs())
            for config in tuned.CONFIGS[tuned.family()]
        }
        for name, call in calls.items():
            out.fill_(torch.nan)
            call()
            assert ((out - problem.expected).abs() <= problem.tolerance).all(), name
        times = cold_times({**calls, "torch.matmul": problem.baseline}, rounds=40)
        rows.append({"shape": [m, n, k], "tflops": {name: problem.flops / ms / 1e9 for name, ms in times.items()}})
    return rows


EXPERIMENTS = [each_configuration]
