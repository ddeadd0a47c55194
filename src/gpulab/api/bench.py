"""Benchmarks an operation's ladder with the learner's answer as one more rung, or else somebody's own kernel."""

import sys
from collections.abc import Mapping
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import all_exercises
from gpulab.exercises.checker import check, subject
from gpulab.exercises.verdict import Verdict
from gpulab.language.translating import say
from gpulab.machine import targets
from gpulab.machine.jobs import run_job
from gpulab.measure import results
from gpulab.measure.ladder import SECONDS, find_benchmark, new_result, run_benchmark
from gpulab.measure.results import Measurement


class NotTimed(GpulabError):
    """A kernel of one's own has failed its check."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(f"{verdict}\nIt is timed only once it passes its check.")


def bench(
    op: str | None = None,
    *,
    file: str | Path | None = None,
    reference: str | Path | None = None,
    shape: Mapping[str, int] | None = None,
    target: str | None = None,
    answers: str | Path | None = None,
) -> Measurement:
    """On a GPU the measurement is saved. An answer joins in only once it passes its check.

    With `file` and `reference` in place of `op`, that kernel is timed beside the reference. `shape` changes sizes, and
    a ladder is then measured at that one shape.
    """
    if file and reference and not op:
        if not (verdict := check(subject(None, file, reference), file, target=target)).passed:
            raise NotTimed(verdict)
        return bench_checked(Path(file), Path(reference), shape or {}, target)
    if file or reference or not op:
        raise GpulabError("Name an operation, or else give both a kernel's file and its reference.")
    benchmark, saved = find_benchmark(op), open_answers(answers)
    exercise = all_exercises().get(op)
    if not exercise or not saved.text(exercise):
        return run_benchmark(benchmark, target, None, shape)
    if not (passes := check(exercise, answers=answers, target=target).passed):
        say(f"Your answer to {op} is left out, since it does not pass its check yet.", file=sys.stderr)
    return run_benchmark(benchmark, target, saved.path(exercise) if passes else None, shape)


def bench_checked(file: Path, reference: Path, shape: Mapping[str, int], target: str | None = None) -> Measurement:
    """For a kernel of one's own that has passed."""
    where, files = targets.target(target), [path.expanduser().resolve() for path in (file, reference)]
    env, job = {"GPULAB_TARGET": where.name, **where.environment}, "gpulab.api.own_ladder:measure"
    arguments, name = (*files, dict(shape)), f"Measuring {file.name}"
    measurement = run_job(job, Measurement, arguments, seconds=SECONDS, env=env, name=name, cwd=Path.cwd())
    if where.gpu:
        results.save(measurement, new_result(measurement.op))
    return measurement
