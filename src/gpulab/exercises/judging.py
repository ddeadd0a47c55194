"""Compares what an answer did with what it should have done, and words the first difference."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpulab.exercises.arrays import changed_gap, plain_arguments
from gpulab.exercises.spec import EXECUTED, Case, Output
from gpulab.exercises.symptoms import symptom
from gpulab.exercises.verdict import Failure
from gpulab.measure.buffers import Argument, View
from gpulab.measure.comparing import poison, wrong_elements

_LEEWAY, _EXACT = 1.25, ("launches", "threads", EXECUTED)
_UNREACHED = "Does some thread reach it? Check the index, the guard and the number of blocks."


def over_budget(case: Case, total: Callable[[str], int], simulated: str = "") -> Failure | None:
    """Budgets are set on the source's counts. The compiler may split or repeat an access, so its code gets leeway.

    `simulated` is the architecture, if the counts are the simulator's.
    """
    for budget in case.budgets:
        leeway = _LEEWAY if simulated and budget.count not in _EXACT else 1
        if (used := total(budget.count)) > leeway * budget.limit:
            spent = f"{used:,} {budget.count.replace('_', ' ')}"
            spent = f"{spent} in machine code" if simulated else spent
            text = f"{case.label}: the result is right, but takes {spent}, and the budget is {budget.limit:,}."
            if budget.count == EXECUTED:
                text = (
                    f"{case.label}: the result is right, but takes {used:,} executed instructions, "
                    f"and the budget is {budget.limit:,} on {simulated}."
                )
            return Failure("over-budget", text, budget.advice)
    return None


def changed_gaps(
    case: Case, arguments: Sequence[Argument], before: Sequence[bytes], after: Sequence[bytes]
) -> Failure | None:
    for view in (argument for argument in arguments if isinstance(argument, View)):
        if (place := changed_gap(view, before[view.buffer], after[view.buffer])) is not None:
            text = f"{case.label}: the answer wrote {view.name}[{place}], which lies in a gap of that view."
            return Failure("changed-input", text, f"Its shape is {view.shape}, and its strides are {view.strides}.")
    return None


def changed_input(case: Case, arrays: Mapping[str, NDArray[Any]]) -> Failure | None:
    for name, value in plain_arguments(case).items():
        if isinstance(value, np.ndarray) and value.tobytes() != arrays[name].tobytes():
            index = _first(_bits(value) != _bits(arrays[name]))
            text = f"{case.label}: the answer changed its input {_element(name, index)}."
            advice = "Inputs must come back unchanged. Work in registers, LDS or the output."
            return Failure("changed-input", text, advice, element=(name, index))
    return None


def wrong_output(case: Case, arrays: Mapping[str, NDArray[Any]], launched: bool = True) -> Failure | None:
    for name, value in plain_arguments(case).items():
        if isinstance(value, Output) and (wrong := _wrong(arrays[name], value)).any():
            text, advice = _difference(name, value, arrays[name], wrong, launched)
            index = _first(wrong)
            error = abs(float(arrays[name][index]) - float(np.asarray(value.expected)[index]))
            return Failure("wrong-result", f"{case.label}: {text}", advice, element=(name, index), error=error)
    return None


def _wrong(got: NDArray[Any], output: Output) -> NDArray[np.bool_]:
    """Where the reference itself is NaN, a NaN is right, unless it is the poison."""
    expected = np.asarray(output.expected)
    wrong = wrong_elements(got, expected.astype(np.float64), np.asarray(output.tolerance))
    if got.dtype.kind != "f":  # float64 cannot tell large integers apart
        return np.asarray(wrong | (got != expected) & (np.asarray(output.tolerance) < 1) & (expected.dtype.kind != "f"))
    return np.asarray(wrong & ~(np.isnan(expected) & np.isnan(got) & ~_is_poison(got)))


def _is_poison(got: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(_bits(got) == _bits(poison(got.shape, got.dtype)))


def _difference(
    name: str, output: Output, got: NDArray[Any], wrong: NDArray[np.bool_], launched: bool
) -> tuple[str, str]:
    index, expected = _first(wrong), np.asarray(output.expected)
    where = _element(name, index)
    extent = f" ({wrong.sum():,} of {got.size:,} elements are wrong)" if got.size > 1 else ""
    if _is_poison(got)[index]:
        return f"{where} was never written{extent}.", _UNREACHED if launched else "solve launched no kernel."
    are_whole = got.dtype.kind != "f" and float(expected[index]).is_integer()
    wanted, found = (int(x[index]) if are_whole else f"{x[index]:.9g}" for x in (expected, got))
    numbers = f"expected {wanted}, got {found}"
    text = numbers if got.size == 1 else f"{where}: {numbers}{extent}"
    if output.initial is not None and (got == output.initial)[wrong].all():
        return text, f"It still holds the value with which it arrived. {_UNREACHED}"
    return text, symptom(got, expected.astype(np.float64), wrong)


def _bits(array: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(array, order="C").view(f"u{array.itemsize}")


def _first(mask: NDArray[np.bool_]) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(mask.argmax(), mask.shape))


def _element(name: str, index: tuple[int, ...]) -> str:
    return (
        f"{name} at row {index[0]}, column {index[1]}" if len(index) == 2 else f"{name}[{', '.join(map(str, index))}]"
    )
