"""Compares what an answer did with what it should have done, and words the first difference."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpulab.exercises.execution import Attempt, Execution, poison
from gpulab.exercises.spec import Case, Exercise, Output
from gpulab.exercises.symptoms import symptom
from gpulab.exercises.verdict import Failure
from gpulab.hip.emulator.findings import HARMLESS

_MOST_FINDINGS = 2
_UNREACHED = "Does some thread reach it? Check the index, the guard and the number of blocks."


def judge(exercise: Exercise, cases: Sequence[Case], run: Execution, source: Path, emulated: bool) -> Failure | None:
    """Correctness in every case comes before any budget."""
    if run.wrong_signature:
        wanted = f'extern "C" void solve({exercise.parameters})'
        return Failure("compile-error", f"This answer has {run.wrong_signature}.", f"Keep the signature {wanted}.")
    pairs = list(zip(cases, run.attempts, strict=False))
    for case, attempt in pairs:
        if failure := _fault(case, attempt, source) or wrong_array(case, attempt, source, emulated):
            return failure
    if not emulated:
        return None
    for name, value in cases[-1].arguments.items():
        if isinstance(value, Output) and not any(name in attempt.written_by_kernels for _, attempt in pairs):
            return Failure("no-kernel", f"{name} is right, but no kernel wrote it.", "Compute it on the device.")
        if isinstance(value, np.ndarray) and name in pairs[-1][1].read_by_host_alone:
            text = f"The result is right, but {name} was copied to the host, and no kernel read it."
            return Failure("no-kernel", text, "Compute it on the device.")
    return next(filter(None, (over_budget(case, attempt.report.total) for case, attempt in pairs)), None)


def over_budget(case: Case, total: Callable[[str], int]) -> Failure | None:
    for budget in case.budgets:
        if (used := total(budget.count)) > budget.limit:
            spent = f"{used:,} {budget.count.replace('_', ' ')}, and the budget is {budget.limit:,}"
            return Failure("over-budget", f"{case.label}: the result is right, but takes {spent}.", budget.advice)
    return None


def _fault(case: Case, attempt: Attempt, source: Path) -> Failure | None:
    if findings := attempt.report.findings:
        first_of_each = [
            f for i, f in enumerate(findings) if (f.kind, f.line) not in {(e.kind, e.line) for e in findings[:i]}
        ]
        # Threads that miss a barrier leave LDS half filled, so what is found after that would only mislead.
        most = 1 if findings[0].kind == "barrier-divergence" else _MOST_FINDINGS
        text = "\n".join(finding.describe(source) for finding in first_of_each[:most])
        return Failure(findings[0].kind, f"{case.label}: {text}")
    if attempt.error:
        notes = [note.describe(source) for note in attempt.report.notes if note.line and note.problem not in HARMLESS]
        return Failure("crash", "\n".join([f"{case.label}: solve did not finish.", *(notes or [attempt.error])]))
    return None


def wrong_array(case: Case, attempt: Attempt, source: Path, emulated: bool) -> Failure | None:
    for name, value in case.arguments.items():
        if isinstance(value, np.ndarray) and value.tobytes() != attempt.arrays[name].tobytes():
            where = _element(name, _first(_bits(value) != _bits(attempt.arrays[name])))
            advice = "Inputs must come back unchanged. Work in registers, LDS or the output."
            return Failure("changed-input", f"{case.label}: the answer changed its input {where}.", advice)
    for name, value in case.arguments.items():
        if not isinstance(value, Output):
            continue
        got, expected = attempt.arrays[name], np.asarray(value.expected, np.float64)
        with np.errstate(invalid="ignore"):
            wrong = ~((np.abs(got - expected) <= np.asarray(value.tolerance)) | (got == expected))
        if not wrong.any():
            continue
        index = _first(wrong)
        where = _element(name, index)
        extent = f" ({wrong.sum():,} of {got.size:,} elements are wrong)" if got.size > 1 else ""
        notes = "\n".join(note.describe(source) for note in attempt.report.notes if note.problem == "absent-lane")
        if _bits(got)[index] == _bits(poison(got.shape, got.dtype))[index] and not notes:
            launched = attempt.report.launches or not emulated
            text = f"{case.label}: {where} was never written{extent}."
            return Failure("wrong-result", text, _UNREACHED if launched else "solve launched no kernel.")
        form = ".9g" if got.dtype.kind == "f" else ".0f"
        numbers = f"expected {expected[index]:{form}}, got {got[index]:{form}}"
        text = f"{case.label}: {numbers}" if got.size == 1 else f"{case.label}: {where}: {numbers}{extent}"
        if value.initial is not None and (got == value.initial)[wrong].all():
            return Failure("wrong-result", text, f"It still holds the value with which it arrived. {_UNREACHED}")
        is_poison = not abs(float(got[index])) < 2e9
        return Failure("wrong-result", text, notes if notes and is_poison else symptom(got, expected, wrong))
    return None


def _bits(array: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(array, order="C").view(f"u{array.itemsize}")


def _first(mask: NDArray[np.bool_]) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(mask.argmax(), mask.shape))


def _element(name: str, index: tuple[int, ...]) -> str:
    return (
        f"{name} at row {index[0]}, column {index[1]}" if len(index) == 2 else f"{name}[{', '.join(map(str, index))}]"
    )
