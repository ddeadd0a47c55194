"""Says whether a lesson's result is right. It never raises for a wrong one, since the reader may be experimenting."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpulab.language.translating import say
from gpulab.measure.comparing import wrong_elements


def _array(values: Any) -> NDArray[np.float64]:
    return np.asarray(values.detach().cpu().double() if hasattr(values, "detach") else values, np.float64)


def show_match(label: str, got: Any, expected: Any, tolerance: Any = 0.0) -> None:
    """Of tensors on any device, arrays, lists or numbers. `tolerance` is the largest difference allowed."""
    got, expected = _array(got), _array(expected)
    if expected.ndim and got.shape != expected.shape:
        return say(f"{label}: WRONG. Its shape is {got.shape}, and should be {expected.shape}.")
    wrong = wrong_elements(got, expected, _array(tolerance))
    if not wrong.any():
        return say(f"{label}: right")
    index = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    where = f" in {wrong.sum():,} of {wrong.size:,} elements, first at {list(index)}" if index else ""
    say(f"{label}: WRONG{where}. Expected {np.broadcast_to(expected, got.shape)[index]:.9g}, got {got[index]:.9g}.")
