"""Checks an answer with its language's checker, and remembers the verdict on a saved one."""

import secrets
from pathlib import Path

from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import find_exercise
from gpulab.exercises.hip_checker import check_hip
from gpulab.exercises.personal import for_student, is_personal, naming_the_variant
from gpulab.exercises.python_checker import try_python
from gpulab.exercises.spec import Exercise
from gpulab.exercises.triton_checker import compile_triton, run_triton
from gpulab.exercises.verdict import Verdict, quote_output
from gpulab.files import read_text, shorten
from gpulab.hip.sources import source_path
from gpulab.machine import targets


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
    return check_hip(exercise, source, machine, seed, past_findings)
