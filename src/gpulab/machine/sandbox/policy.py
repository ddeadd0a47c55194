"""What a confined child may see, and the command that confines it."""

import glob
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

KINDS = ("bubblewrap", "landlock")
FILE_BYTES = 128 << 20

_TOOLKIT = Path(__file__).resolve().parents[2]
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"),
    *("/sys/devices/system/cpu", "/dev/zero", "/dev/urandom"),
)
_GPU_SYSTEM = ("/sys", "/etc/ld.so.conf.d", "/opt/rocm*", "/opt/amdgpu", "/opt/dtk*", "/opt/hyhal", "/opt/cuda")
_GPU_COMPILERS = ("hipcc", "nvcc")
_GPU_DEVICES = ("/dev/kfd", "/dev/mkfd", "/dev/dri", "/dev/dxg", "/dev/nvidia*")
_PROC = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat")
_GPU_PROC = ("/proc/driver", "/proc/devices", "/proc/modules", "/proc/sys/vm")
_KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "CXX")
_GPU_VARIABLES = ("ROCM_", "ROCR_", "HIP_", "HSA_", "CUDA_", "NVIDIA_", "TRITON_LIBCUDA_PATH")


@dataclass(frozen=True)
class Sandbox:
    kind: str  # one of KINDS
    folder: Path  # the one piece of work, which is all that it may read besides the installed software
    hidden: tuple[Path, ...] = ()  # kept out of sight even if they lie among that software
    gpu: bool = False

    @cached_property
    def visible(self) -> tuple[Path, ...]:
        """A child's declared `reads` add nothing to this, since an answer's #include lines end up among them."""
        packages = [path for path in sys.path if path.endswith("-packages")]
        named = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        python = [sys.prefix, sys.base_prefix, *packages, *filter(os.path.isabs, named), str(_TOOLKIT.parent)]
        gpu = [path for pattern in _GPU_SYSTEM for path in glob.glob(pattern)] if self.gpu else []
        compilers = [shutil.which(name) for name in _GPU_COMPILERS if self.gpu]
        gpu += [str(Path(path).resolve().parents[1]) for path in compilers if path]
        compiler = Path(shutil.which("g++") or "/usr/bin/g++").resolve().parents[1]
        links = [Path(os.readlink(sys.executable)).parent.parent] if os.path.islink(sys.executable) else []
        roots = [*map(Path, [*_SYSTEM, *python, *gpu]), compiler, *filter(Path.is_absolute, links)]
        hidden = [path.resolve() for path in self.hidden]
        found = {part for root in roots if root.exists() and root != Path("/") for part in _without(root, hidden)}
        return (*sorted(path for path in found if not found.intersection(path.parents)), self.folder)

    def shows(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return not real.is_relative_to("/sys") and any(real.is_relative_to(root.resolve()) for root in self.visible)

    def environment(self, scratch: Path) -> Mapping[str, str]:
        """The instructor's variables may hold tokens, so few are passed on."""
        kept = {
            name: value
            for name, value in os.environ.items()
            if name in _KEPT_VARIABLES or (self.gpu and name.startswith(_GPU_VARIABLES))
        }
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        return {**kept, **threads, "HOME": str(scratch), "USER": "learner", "PYTHONUTF8": "1", "PYTHONHASHSEED": "0"}

    def command(self, command: Sequence[str | Path], scratch: Path, cwd: Path, seconds: float) -> list[str | Path]:
        devices = [path for pattern in _GPU_DEVICES for path in glob.glob(pattern)] if self.gpu else []
        limits = {"RLIMIT_FSIZE": FILE_BYTES, "RLIMIT_NOFILE": 512, "RLIMIT_CORE": 0, "RLIMIT_DATA": None}
        plan = {
            "landlock": self.kind == "landlock",
            "reads": [*map(str, self.visible), *_PROC, *(_GPU_PROC if self.gpu else ())],
            "writes": [str(scratch), "/dev/null", *devices, *(["/proc/self/task"] if self.gpu else [])],
            "limits": {**limits, "RLIMIT_CPU": int(seconds) + 5},  # this one holds even if the watcher is killed
            "gpu": self.gpu,
        }
        confined = [sys.executable, "-I", "-S", Path(__file__).with_name("confine.py"), json.dumps(plan), *command]
        if self.kind == "landlock":
            return confined
        mounts: list[str | Path] = ["--proc", "/proc", "--dev", "/dev"]
        mounts += [part for path in self.visible if path.parent != Path("/dev") for part in ("--ro-bind", path, path)]
        mounts += [part for path in devices for part in ("--dev-bind", path, path)]
        mounts += ["--bind", scratch, scratch, "--remount-ro", "/dev", "--remount-ro", "/"]
        mounts += ["--remount-ro", "/proc"] if not self.gpu else ["--ro-bind", "/proc/sys", "/proc/sys"]
        return ["bwrap", "--unshare-all", "--die-with-parent", *mounts, "--chdir", cwd, *confined]


def _without(root: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    """The largest parts of `root` that hold nothing hidden."""
    real = root.resolve()
    if not any(path.is_relative_to(real) for path in hidden):
        yield root
    elif real not in hidden:
        for child in root.iterdir():
            if child.exists():
                yield from _without(child, hidden)
