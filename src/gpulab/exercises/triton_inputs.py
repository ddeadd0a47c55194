"""16-bit inputs for the cases of Triton exercises, and the rounding that their tolerances allow for."""

import numpy as np
from numpy.typing import NDArray

# The most that rounding to that type changes a number, as a fraction of it.
HALF_ROUNDING, BFLOAT16_ROUNDING = 2.0**-11, 2.0**-8
SMALLEST_HALF = 2.0**-24  # near 0, halves are this far apart


def halves(rng: np.random.Generator, *shape: int, scale: float = 1.0) -> NDArray[np.float16]:
    return (scale * rng.standard_normal(shape)).astype(np.float16)
