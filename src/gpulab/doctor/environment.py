"""The environment table: what a hand-in or a bug report needs to say about the machine."""

import importlib.metadata
import importlib.util
import os
import platform
import re
import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

from gpulab.errors import GpulabError
from gpulab.hip.toolchains import compiler_release, toolchain_for
from gpulab.machine.gpu import system_path
from gpulab.machine.process import run_child
from gpulab.machine.targets import Target

NONE = "none"


def torch_build() -> dict[str, Any]:
    """The names in torch/version.py (`__version__`, `hip`, `cuda`), read without the slow import."""
    spec = importlib.util.find_spec("torch")
    file = Path(spec.origin).with_name("version.py") if spec and spec.origin else None
    return runpy.run_path(str(file)) if file and file.exists() else {}


def built_for(torch: dict[str, Any]) -> str:
    return "ROCm" if torch.get("hip") else f"CUDA {torch['cuda']}" if torch.get("cuda") else "the CPU only"


def package_version(*names: str) -> str:
    for name in names:
        try:
            return importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            continue
    return NONE


def _text(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _uv() -> str:
    if not (uv := os.environ.get("UV") or shutil.which("uv")):
        return NONE
    with tempfile.TemporaryDirectory() as scratch:
        return run_child([uv, "--version"], scratch=Path(scratch), seconds=20).stdout.strip().removeprefix("uv ")


def _rocm() -> str:
    """The release, which is not HIP's version: ROCm 10.0 reports HIP 7.15."""
    if (wheel := package_version("rocm-sdk-core")) != NONE:
        return wheel
    return _text(Path(os.environ.get("ROCM_PATH", "/opt/rocm"), ".info/version")) or NONE


def _compiler(target: Target) -> str:
    try:
        return compiler_release(toolchain_for(target.name))
    except GpulabError:
        return NONE


def environment(target: Target) -> dict[str, str]:
    torch, gpu = torch_build(), target.gpu
    cpu = re.search(r"model name\s*: (.*)", _text(Path("/proc/cpuinfo")))
    nodes = len(list(system_path("sys/devices/system/node").glob("node[0-9]*"))) or 1
    near = f"{gpu.numa_node}, of {nodes}" if gpu and gpu.numa_node is not None else f"unknown, of {nodes}"
    return {
        "Target": target.name,
        "GPU": gpu.name if gpu else NONE,
        "Architecture": f"{target.arch} (emulated)" if target.name == "cpu" else target.arch,
        "Compute units": str(gpu.compute_units or "unknown") if gpu else NONE,
        "Wave size": str(target.wave_size),
        "CPU": f"{cpu[1] if cpu else platform.machine()}, {len(os.sched_getaffinity(0))} cores",
        "NUMA node": "0, the only one" if nodes == 1 else near,
        "Python": platform.python_version(),
        "uv": _uv(),
        "Compiler": _compiler(target),
        "ROCm": _rocm(),
        "HIP": torch.get("hip") or NONE,
        "torch": f"{torch['__version__']}, built for {built_for(torch)}" if torch else NONE,
        "Triton": package_version("triton", "triton-rocm", "pytorch-triton-rocm"),
    }
