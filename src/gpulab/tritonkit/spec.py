"""What a chapter's examples.py declares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Example:
    """Launches of a kernel file that is no rung of a benchmark, so that it can be compiled."""

    file: str  # in the chapter's folder
    call: Callable[[Any], object]  # given the loaded file. Nothing runs, so its tensors can be on the meta device.
