"""Where code runs: an AMD GPU, an NVIDIA GPU or the emulator."""

import os
import platform
import sys
from dataclasses import dataclass, replace

from gpulab.errors import GpulabError, unknown
from gpulab.machine import amd, nvidia
from gpulab.machine.architectures import ARCHITECTURES, DEFAULT_ARCH, architecture, wave_size_of
from gpulab.machine.gpu import Gpu

TARGETS = ("amd", "nvidia", "cpu")


@dataclass(frozen=True)
class Target:
    name: str
    arch: str
    wave_size: int
    gpu: Gpu | None = None

    @property
    def device(self) -> str:
        """The label that every result carries."""
        if self.gpu is None:
            return f"CPU emulator of {self.arch} ({self.wave_size} lanes)"
        return f"{self.gpu.name} ({self.wave_size} lanes)"

    @property
    def torch_device(self) -> str:
        return f"cuda:{self.gpu.index}" if self.gpu else "cpu"

    @property
    def environment(self) -> dict[str, str]:
        """Makes the chosen GPU a child's device 0, which is where ordinary programs run."""
        return amd.only_device(self.gpu.index) if self.gpu and self.gpu.index else {}


def emulator(arch: str) -> Target:
    return Target("cpu", arch, architecture(arch).wave_size)


def _detected_name() -> str:
    nodes = amd.read_nodes()
    # Beside an NVIDIA card, an AMD GPU of a few CUs is the processor's own graphics.
    if nvidia.is_present() and all(node.gpu.compute_units <= 16 for node in nodes):
        return "nvidia"
    return "amd" if nodes else "cpu"


def target(name: str | None = None, arch: str | None = None) -> Target:
    """The target called `name`, or else GPULAB_TARGET's, or else the one that this machine has.

    With no name, an `arch` other than the GPU's own asks for the emulator.
    """
    if sys.platform != "linux" or platform.machine() != "x86_64":
        raise GpulabError(
            "The course runs on x86-64 Linux. On Windows use WSL2 (`wsl --install`); "
            "elsewhere use an x86-64 Linux virtual machine or AMD Radeon Cloud."
        )
    chosen = name or os.environ.get("GPULAB_TARGET") or _detected_name()
    if chosen not in TARGETS:
        raise unknown("target" if name else "GPULAB_TARGET", chosen, TARGETS)
    if chosen == "cpu":
        preferred = os.environ.get("GPULAB_ARCH", "")
        return emulator(arch or (preferred if preferred in ARCHITECTURES else DEFAULT_ARCH))

    try:
        gpu = amd.usable_gpu() if chosen == "amd" else nvidia.usable_gpu()
    except GpulabError as error:
        raise GpulabError(f"{error} To use the emulator instead, set GPULAB_TARGET=cpu.") from None
    found = Target(chosen, gpu.arch, gpu.wave_size, gpu)
    if arch in (None, gpu.arch):
        return found
    assert arch
    if name is None:
        return emulator(arch)
    if arch.startswith("gfx") != (chosen == "amd"):
        raise GpulabError(f"The {chosen} target cannot run {arch} code. Use the target cpu to emulate it.")
    return replace(found, arch=arch, wave_size=wave_size_of(arch) if chosen == "amd" else 32)
