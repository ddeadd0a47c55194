"""Compares the emulator's 32-lane bank conflicts with Nsight Compute's, for each rung of the transpose ladder.

Run it on an NVIDIA GPU, with `ncu` on the PATH. docs/bank-conflicts.md gives the method and the result.
The exit status is 1 if the emulator differs from the count that Nsight Compute derives from the addresses.
"""

import csv
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import torch

import gpulab
from gpulab.measure.ladder import find_benchmark
from gpulab.tables import table

SHAPES = ((2048, 2048), (1000, 777))  # whole tiles, and cut ones on both edges
EMULATED_ARCH = "gfx1100"  # 32 lanes and 32 banks of 4 bytes, as on NVIDIA's cards
PASSES, IDEAL_PASSES = "memory_l1_wavefronts_shared", "memory_l1_wavefronts_shared_ideal"
COUNTERS = [f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{op}.sum" for op in ("ld", "st")]

BENCHMARK = find_benchmark("transpose")
RUNS = list(product(SHAPES, BENCHMARK.rungs))


def run_rung(shape: tuple[int, int], rung: str, target: str, arch: str | None = None) -> int:
    """Launch it once and check its output. Returns the emulator's count, which on a GPU is 0."""
    module = gpulab.load(BENCHMARK.folder / BENCHMARK.rungs[rung], target=target, arch=arch)
    problem = BENCHMARK.problem(module.target.torch_device, *shape)
    module.solve(*problem.arguments)
    if not torch.equal(problem.output.double(), problem.expected):
        sys.exit(f"{rung} is wrong at {shape} on {module.target.device}.")
    return module.report.total("lds_bank_conflicts")


def profile() -> list[dict[str, int]]:
    """Nsight Compute's metrics for each of RUNS."""
    metrics = [PASSES, IDEAL_PASSES, *COUNTERS]
    options = ["--clock-control", "none", "--kernel-name", "transpose", "--metrics", ",".join(metrics)]
    output = ["--csv", "--page", "raw", "--print-units", "base"]
    child = [sys.executable, str(Path(__file__).resolve()), "--launch"]
    done = subprocess.run(["ncu", *options, *output, *child], capture_output=True, text=True)
    lines = [line for line in done.stdout.splitlines() if line.startswith('"')]
    rows = [row for row in csv.DictReader(lines) if row["ID"]]  # the row of units has no id
    if done.returncode or len(rows) != len(RUNS) or not set(metrics) <= set(rows[0]):
        sys.exit(f"ncu did not report {len(RUNS)} launches with every metric.\n{done.stdout}{done.stderr}")
    return [{name: int(float(row[name].replace(",", ""))) for name in metrics} for row in rows]


def main() -> None:
    if sys.argv[1:] == ["--launch"]:
        for shape, rung in RUNS:
            run_rung(shape, rung, "nvidia")
        return
    if not shutil.which("ncu"):
        sys.exit("ncu is not on the PATH. This comparison needs an NVIDIA GPU and Nsight Compute.")
    rows, agree = [], True
    for (shape, rung), measured in zip(RUNS, profile(), strict=True):
        emulated, excess = run_rung(shape, rung, "cpu", EMULATED_ARCH), measured[PASSES] - measured[IDEAL_PASSES]
        counts = [emulated, excess, *(measured[name] for name in COUNTERS)]
        rows.append([f"{shape[0]} x {shape[1]}", rung, *(f"{count:,}" for count in counts)])
        agree &= emulated == excess
    print(f"{gpulab.target('nvidia').device}, against the emulator as {EMULATED_ARCH}")
    print(table(["shape", "rung", "emulator", "ncu: excess passes", "counter: loads", "counter: stores"], rows, left=2))
    sys.exit(0 if agree else 1)


if __name__ == "__main__":
    main()
