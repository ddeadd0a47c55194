"""Checks a Triton answer: in the interpreter, then on the GPU if there is one, then with the AMD compiler."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gpulab.exercises.execution import Attempt
from gpulab.exercises.judging import over_budget, wrong_array
from gpulab.exercises.spec import Case, Exercise, Output
from gpulab.exercises.triton_advice import advised
from gpulab.exercises.triton_execution import Job, execute, plain_case
from gpulab.exercises.verdict import Failure, Outcome, Verdict, quote_output
from gpulab.hip.diagnostics import quote_line
from gpulab.hip.emulator.report import Report
from gpulab.machine import targets
from gpulab.machine.architectures import CHECKED_ARCHS
from gpulab.machine.targets import Target

_INTERPRETER = "Triton's interpreter"
_ON_CPU = targets.emulator(CHECKED_ARCHS[0])
_DEVICE_ADVICE = "The check runs on CPU tensors too. Take the device from an argument, as in device=x.device."


def run_triton(exercise: Exercise, source: Path, machine: Target, seed: int) -> Verdict:
    """The numerical half of the verdict."""
    cases = _cases(exercise, _ON_CPU, seed)
    for arch in CHECKED_ARCHS:
        job = execute("run", source, cases, _ON_CPU, [arch])
        failure = _judge(exercise, cases, job, source) or _judge_work(cases, job)
        # Only an answer that asks which GPU it has can behave differently for the next.
        if failure or not any(result.get("asked_for_gpu") for result in job.results.values()):
            break
    label = _INTERPRETER if arch == CHECKED_ARCHS[0] or not failure else f"{_INTERPRETER}, set up as {arch}"
    outcomes = [Outcome(_ON_CPU, failure, label)]
    remarks = [quote_output(job.finished.stdout, "It printed:")] if job.finished.stdout.strip() else []
    if machine.gpu and not failure:
        cases = _cases(exercise, machine, seed)
        outcomes.append(Outcome(machine, _judge(exercise, cases, execute("run", source, cases, machine, []), source)))
    return Verdict(exercise.id, tuple(outcomes), "\n".join(remarks))


def compile_triton(exercise: Exercise, source: Path, seed: int, verdict: Verdict) -> Verdict:
    """The verdict, with the AMD compiler's outcomes if it has passed so far."""
    if not verdict.passed:
        return verdict
    job = execute("compile", source, _cases(exercise, _ON_CPU, seed), _ON_CPU, CHECKED_ARCHS)
    outcomes, remarks = [], [verdict.remark]
    for arch in CHECKED_ARCHS:
        result = job.results.get(arch)
        failure = _ending("", job) if result is None else _reported("", result, source) if "kind" in result else None
        outcomes.append(Outcome(targets.emulator(arch), failure, f"the compiler for {arch}"))
        remarks += [f"The autotuner will pass over one: {text}" for text in (result or {}).get("passed_over", [])]
    return replace(verdict, outcomes=(*verdict.outcomes, *outcomes), remark="\n".join(filter(None, remarks)))


def _cases(exercise: Exercise, target: Target, seed: int) -> list[Case]:
    return list(exercise.cases(np.random.default_rng(seed), target))


def _judge(exercise: Exercise, cases: Sequence[Case], job: Job, source: Path) -> Failure | None:
    if result := job.results.get("loading"):
        if result["kind"] == "signature":
            return Failure("compile-error", f"An answer defines solve({exercise.parameters}), with those parameters.")
        return _reported("", result, source)
    for number, case in enumerate(cases):
        result = job.results.get(str(number))
        if result is None:
            return _ending(f"{case.label}: ", job)
        if "kind" in result:
            return _reported(f"{case.label}: ", result, source)
        attempt = Attempt(Report(), arrays=job.arrays[str(number)])
        if failure := wrong_array(plain_case(case), attempt, source, emulated=False):
            return advised(failure, result, exercise.advice_on(failure.text))
    return None


def _judge_work(cases: Sequence[Case], job: Job) -> Failure | None:
    """For an answer whose results are right: did its kernels make them, and within the budgets?"""
    results = [job.results[str(number)] for number in range(len(cases))]
    for name in [name for name, value in cases[-1].arguments.items() if isinstance(value, Output)]:
        origins = [result["origins"][name] for result in results if name in result["origins"]]
        for _, line, what in (origin for origin in origins if origin[0] == "HOST"):
            text = f"{name} is right, but comes from {what}{f' at line {line}' if line else ''}."
            return Failure("no-kernel", text, "torch may allocate, fill, view and copy. The arithmetic is for kernels.")
        if not any(origin[0] == "KERNEL" for origin in origins):
            return Failure(
                "no-kernel", f"{name} is right, but no kernel made it from the inputs.", "Compute it in one."
            )
    for case, result in zip(cases, results, strict=True):
        if failure := over_budget(case, result["counts"].__getitem__):
            return failure
    return None


def _reported(case: str, result: dict[str, Any], source: Path) -> Failure:
    kind, line, message = result["kind"], result["line"], result["message"]
    heading = "error" if kind in ("crash", "compile-error") else kind
    lines = [f"{case}{heading} at line {line}", *quote_line(source, line), message] if line else [f"{case}{message}"]
    wants_gpu = kind == "crash" and "cuda" in "".join(lines).lower() and "CUDA error" not in message
    return Failure(kind, "\n".join(lines), _DEVICE_ADVICE if wants_gpu else "")


def _ending(case: str, job: Job) -> Failure:
    finished = job.finished
    if finished.exceeded:
        what = "it ran out of time" if finished.exceeded == "time" else "it was stopped for printing too much"
        return Failure("timeout", f"{case}{what}.", "Look for a loop that never ends.")
    last_words = finished.stderr.strip().splitlines()[-3:]
    return Failure("crash", "\n".join([f"{case}the process {finished.ending}.", *last_words]))
