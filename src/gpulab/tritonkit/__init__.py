"""Triton kernels on any machine: a checked interpreter, and AMD machine code with no GPU. See docs/triton.md.

Names are imported on first use, because most of them need Triton.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "load": "gpulab.tritonkit.modules",
    "watch": "gpulab.tritonkit.launching",
    "pretend": "gpulab.tritonkit.launching",
    "compile_call": "gpulab.tritonkit.compiling",
    "machine_code": "gpulab.tritonkit.compiling",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gpulab.tritonkit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
