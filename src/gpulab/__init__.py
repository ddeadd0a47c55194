"""The GPU Lab toolkit. Names are imported on first use, so that the command line starts quickly."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__version__ = "0.1.0"

_HOMES = {
    "GpulabError": "gpulab.errors",
    "CompileError": "gpulab.hip.diagnostics",
    "KernelError": "gpulab.hip.tensors",
    "target": "gpulab.machine.targets",
    "run": "gpulab.hip.program",
    "load": "gpulab.hip.tensors",
    "isa": "gpulab.exercises.machine_code",
    "check": "gpulab.exercises.checker",
    "bench": "gpulab.exercises.timing",
    "optimize": "gpulab.agent.optimizer",
    "port": "gpulab.porting.porter",
    "trace": "gpulab.traces.loading",
    "profile": "gpulab.traces.profiling",
    "compare": "gpulab.traces.comparison",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gpulab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)


def load_ipython_extension(shell: InteractiveShell) -> None:
    """`%load_ext gpulab` adds the course's magics."""
    import_module("gpulab.notebook.magics").register(shell)
