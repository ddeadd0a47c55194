"""Whether the right packages and headers are installed."""

import sysconfig
from pathlib import Path

from gpulab.doctor.check import Check, judged
from gpulab.doctor.environment import NONE, built_for, package_version, torch_build
from gpulab.hip.toolchains import TOOLCHAINS, find_compiler
from gpulab.hip.zig import zig_folder
from gpulab.machine.gpu import system_path

_ACTIVATE = "Run `source ./activate-rocm.sh` in the course's folder."


def torch_check(target_name: str) -> Check:
    torch = torch_build()
    fix = _ACTIVATE if target_name == "amd" else "Run `uv sync` in the course's folder."
    if not torch:
        return Check("torch build", False, "torch is not installed in this Python", fix)
    detail = f"torch {torch['__version__']} is built for {built_for(torch)}"
    suits = target_name == "cpu" or torch.get("hip" if target_name == "amd" else "cuda")
    return judged("torch build", None if suits else f"{detail}, and cannot use this GPU", fix, detail)


def device_packages(arch: str) -> Check:
    """ROCm's wheels keep each architecture's kernels in packages of their own."""
    if package_version("rocm-sdk-core") == NONE:
        return Check("device packages", True, "not needed: this ROCm did not come as wheels")
    wanted = [f"rocm-sdk-device-{arch}", f"amd-torch-device-{arch}"]
    missing = " and ".join(name for name in wanted if package_version(name) == NONE)
    if package_version("rocm-sdk-libraries") == NONE:  # an older layout, with the architecture in that name
        missing = ""
    fix = "Run `export GPULAB_ROCM=wheels` and `source ./activate-rocm.sh`, which installs them."
    return judged("device packages", missing and f"{missing} not installed, so kernels are missing", fix, f"for {arch}")


def cpp_headers(target_name: str = "amd") -> Check:
    """hipcc's clang takes the headers of the newest GCC that it finds, installed or not."""
    if not find_compiler(TOOLCHAINS["cpu"]):
        if target_name == "cpu" and zig_folder():
            return Check("C++ headers", True, "ziglang's, since g++ is not installed")
        return Check("C++ headers", False, "g++ is not installed", "Run `sudo apt install build-essential`.")
    versions = [
        int(gcc.parent.name) for gcc in system_path("usr/lib/gcc").glob("*/*/crtbegin.o") if gcc.parent.name.isdigit()
    ]
    newest = max(versions, default=None)
    missing = target_name == "amd" and newest and not system_path(f"usr/include/c++/{newest}/cmath").exists()
    problem = f"GCC {newest} is here without its C++ headers, so hipcc will not find <cmath>" if missing else None
    return judged("C++ headers", problem, f"Run `sudo apt install libstdc++-{newest}-dev`.", "found")


def python_headers() -> Check:
    """Triton compiles a small Python extension at its first launch on a GPU."""
    found = Path(sysconfig.get_path("include"), "Python.h").exists()
    fix = f"Run `sudo apt install python{sysconfig.get_python_version()}-dev`."
    return judged("Python headers", None if found else "Python.h is missing, and Triton needs it", fix, "found")
