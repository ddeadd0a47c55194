"""Checks an answer: on the emulator at both wave sizes, then on the GPU if there is one. Python runs just once."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import find_exercise
from gpulab.exercises.code_budgets import judge_code, unchecked_remark
from gpulab.exercises.execution import execute
from gpulab.exercises.judging import judge
from gpulab.exercises.personal import for_student, is_personal, naming_the_variant
from gpulab.exercises.python_checker import try_python
from gpulab.exercises.spec import Exercise
from gpulab.exercises.triton_checker import compile_triton, run_triton
from gpulab.exercises.verdict import Failure, Outcome, Verdict, quote_output
from gpulab.files import read_text, shorten
from gpulab.hip.build import build_library
from gpulab.hip.diagnostics import CompileError
from gpulab.hip.sources import source_path
from gpulab.machine import targets
from gpulab.machine.architectures import CHECKED_ARCHS
from gpulab.machine.targets import Target

# A GPU is spared these: they can hang it, and it may be driving the learner's screen.
_KEEP_OFF_THE_GPU = {
    "compile-error",
    "timeout",
    "barrier-divergence",
    "out-of-bounds",
    "host-access",
    "crash",
}
_WAVE_ADVICE = "The result depends on the wave size. Look for 16, 31, 32 or 64 where warpSize belongs."


def check(
    exercise: str | Exercise,
    file: str | Path | None = None,
    *,
    answers: str | Path | None = None,
    target: str | None = None,
    seed: int | None = None,
    student: str | None = None,
    past_findings: bool = False,
) -> Verdict:
    """Check `file`, or else the saved answer, whose verdict is then remembered. Inputs are new unless seeded.

    `student` chooses a personal exercise's variant, and is by default the learner's own ID. With `past_findings`
    a HIP answer is judged by its output, whatever the emulator finds on the way: that is for partial credit.
    """
    spec = find_exercise(exercise) if isinstance(exercise, str) else exercise
    if is_personal(spec):
        spec = for_student(spec, student or open_answers(answers).student())
    if file is not None:
        return naming_the_variant(spec, _check_file(spec, Path(file), target, seed, past_findings))
    saved = open_answers(answers)
    text = saved.text(spec)
    if text is None:
        return Verdict(spec.id, remark=f"Answer it in {spec.folder.name}, or in {shorten(saved.path(spec))}.")
    verdict = naming_the_variant(spec, _check_file(spec, saved.path(spec), target, seed, past_findings))
    saved.record(spec, text, verdict, student)
    return verdict


def _check_file(exercise: Exercise, file: Path, target: str | None, seed: int | None, past_findings: bool) -> Verdict:
    source = source_path(file) if exercise.language == "hip" else file.expanduser().resolve()
    if exercise.is_untouched(read_text(source)):
        return Verdict(exercise.id)
    seed = secrets.randbits(64) if seed is None else seed
    machine = targets.target(target)
    if exercise.language == "triton":
        return compile_triton(exercise, source, seed, run_triton(exercise, source, machine, seed))
    if exercise.language == "python":
        outcome, printed = try_python(exercise, source, machine, seed)
        return Verdict(exercise.id, (outcome,), quote_output(printed, "It printed:") if printed.strip() else "")
    with ThreadPoolExecutor() as pool:
        if machine.gpu:  # compile for it meanwhile; any error is met again below
            pool.submit(build_library, source, machine, functions=["solve"])
        runs = list(
            pool.map(lambda arch: _try(exercise, source, targets.emulator(arch), seed, past_findings), CHECKED_ARCHS)
        )
    outcomes, printed = [outcome for outcome, _ in runs], runs[0][1]

    failures = [outcome.failure for outcome in outcomes if outcome.failure]
    remarks = [quote_output(printed, "It printed, on the 32-lane emulator:")] if printed.strip() else []
    if not failures and (unchecked := unchecked_remark(exercise.code_budgets)):
        remarks.append(unchecked)
    if len(failures) == 1 and failures[0].kind != "over-budget":
        remarks.insert(0, _WAVE_ADVICE)
    if machine.gpu and not any(failure.kind in _KEEP_OFF_THE_GPU for failure in failures):
        on_gpu = _try(exercise, source, machine, seed)[0]
        if on_gpu.failure and on_gpu.failure.kind == "wrong-result" and not failures:
            advice = "The GPU runs larger sizes, and its threads in no fixed order. Look for a limit on the size."
            on_gpu = replace(on_gpu, failure=replace(on_gpu.failure, advice=advice))
        outcomes.append(on_gpu)
    elif machine.gpu and failures[0].kind != "compile-error":
        remarks.append(f"It was not run on {machine.device}, which this bug could crash or hang.")
    return Verdict(exercise.id, tuple(outcomes), "\n".join(remarks))


def _try(
    exercise: Exercise, source: Path, target: Target, seed: int, past_findings: bool = False
) -> tuple[Outcome, str]:
    """The outcome on one target, and what the answer printed."""
    try:
        library = build_library(source, target, functions=["solve"])
    except CompileError as error:
        if not any(diagnostic.line for diagnostic in error.diagnostics) and "solve" in str(error):
            text = f'An answer defines extern "C" void solve({exercise.parameters}), exactly once.'
        else:
            text = error.describe(source)
        return Outcome(target, Failure("compile-error", text)), ""
    cases = list(exercise.cases(np.random.default_rng(seed), target))
    run = execute(exercise, library, target, cases, past_findings)
    failure = judge(exercise, cases, run, source, emulated=not target.gpu)
    if not failure and not target.gpu:
        failure = judge_code(exercise.code_budgets, source, target.arch, run.attempts[-1].report.launches)
    return Outcome(target, failure), run.printed
