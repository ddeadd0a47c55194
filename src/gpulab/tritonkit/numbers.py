"""bfloat16, which NumPy lacks, as 16-bit patterns; and poison."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

# NaN in every float type, bfloat16 included, and a conspicuous integer. An unwritten output holds another pattern.
POISON = b"\xfe\x7f"
_BFLOAT16_NAN = 0x7FC0


def bfloat16_bits(values: ArrayLike) -> NDArray[np.uint16]:
    """Rounded to the nearest, with ties to even."""
    floats = np.asarray(values, np.float32)
    bits = floats.view(np.uint32).astype(np.uint64)
    rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return np.where(np.isnan(floats), _BFLOAT16_NAN, rounded).astype(np.uint16)


def bfloat16_values(bits: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(bits.astype(np.uint32) << 16, np.uint32).view(np.float32)


def round_to_bfloat16(values: ArrayLike) -> NDArray[np.float32]:
    return bfloat16_values(bfloat16_bits(values))


def poison_value(dtype: DTypeLike) -> Any:
    return np.frombuffer(POISON * 4, dtype)[0]
