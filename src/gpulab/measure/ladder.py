"""Finds the course's benchmarks, and runs one in a process of its own."""

import os
import sys
import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from gpulab.course import course_root, load_course
from gpulab.errors import GpulabError, unknown
from gpulab.machine import targets
from gpulab.machine.process import run_child
from gpulab.measure import results
from gpulab.measure.results import Measurement
from gpulab.measure.spec import Benchmark

YOUR_ANSWER = "your answer"
SECONDS = 900


def all_benchmarks() -> dict[str, Benchmark]:
    return {
        benchmark.op: replace(benchmark, folder=chapter.folder)
        for chapter in load_course().chapters
        for benchmark in chapter.declared("benchmarks")
    }


def find_benchmark(op: str) -> Benchmark:
    benchmarks = all_benchmarks()
    if op not in benchmarks:
        raise unknown("benchmark", op, benchmarks)
    return benchmarks[op]


def results_folder() -> Path:
    return Path(os.environ.get("GPULAB_RESULTS") or course_root() / "results")


def run_benchmark(benchmark: Benchmark, target: str | None = None, answer: Path | None = None) -> Measurement:
    """A GPU's measurement is saved under a new name. The emulator's comes with the course's recorded one."""
    where = targets.target(target)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "measurement.json")
        arguments = [benchmark.op, where.name, str(out), *([str(answer)] if answer else [])]
        finished = run_child(
            [sys.executable, "-m", "gpulab.measure.worker", *arguments],
            scratch=Path(folder),
            reads=[course_root(), *([answer] if answer else [])],
            seconds=SECONDS,
            env={"GPULAB_COURSE": str(course_root()), "GPULAB_TARGET": where.name, **where.environment},
        )
        if not out.exists():
            ending = finished.ending_within(SECONDS)
            raise GpulabError(f"The benchmark {benchmark.op} {ending}.\n{finished.stderr.strip()[-2000:]}")
        measurement = results.load(out)
    if where.gpu:
        results.save(measurement, results_folder() / f"{benchmark.op}-{datetime.now():%Y-%m-%dT%H%M%S}.json")
    elif benchmark.recorded.exists():
        return replace(measurement, recorded=results.load(benchmark.recorded))
    return measurement
