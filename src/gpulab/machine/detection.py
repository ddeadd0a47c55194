"""Which target this machine has, whether or not it works yet."""

from __future__ import annotations

import os
import platform
import sys

from gpulab.errors import GpulabError, unknown
from gpulab.machine import nvidia, topology

TARGETS = ("amd", "nvidia", "cpu")
_LARGEST_IGPU = 16  # compute units


def target_name(asked: str | None = None) -> str:
    """The one asked for, or else GPULAB_TARGET, or else that of the GPU that is present."""
    if sys.platform != "linux" or platform.machine() != "x86_64":
        raise GpulabError(
            "The course runs on x86-64 Linux. On Windows use WSL2 (`wsl --install`); "
            "elsewhere use an x86-64 Linux virtual machine or AMD Radeon Cloud."
        )
    if chosen := asked or os.environ.get("GPULAB_TARGET"):
        if chosen not in TARGETS:
            raise unknown("target" if asked else "GPULAB_TARGET", chosen, TARGETS)
        return chosen
    nodes = topology.read_nodes()
    if nvidia.is_present() and all(node.gpu.compute_units <= _LARGEST_IGPU for node in nodes):
        return "nvidia"
    return "amd" if nodes else "cpu"
