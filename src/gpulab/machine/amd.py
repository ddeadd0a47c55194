"""Chooses among a machine's AMD GPUs, as the runtime will see them."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from gpulab.errors import GpulabError
from gpulab.machine.gpu import Gpu
from gpulab.machine.topology import TOPOLOGY, UNKNOWN_ARCH, Node, read_nodes

# ROCr's list filters the devices first. The first of the others that is set then indexes what is left.
ROCR_FILTER = "ROCR_VISIBLE_DEVICES"
HIP_FILTERS = ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")
ACCESS_FIX = (
    "Run `sudo usermod -aG render,video $USER` and log in again. "
    "Start a container with --device=/dev/kfd --device=/dev/dri, and --group-add for their group's number."
)


def _select(nodes: list[Node], listed: str) -> list[Node]:
    """Like the runtime, stop at the first entry that names no device."""
    chosen: list[Node] = []
    for entry in (entry.strip() for entry in listed.split(",")):
        if entry.isdigit():
            matches = nodes[int(entry) : int(entry) + 1]
        else:
            matches = [node for node in nodes if entry.startswith("GPU-") and node.uuid.startswith(entry)]
        if len(matches) != 1 or any(node is matches[0] for node in chosen):
            break
        chosen += matches
    return chosen


def _hip_filter() -> str | None:
    return next(filter(None, map(os.environ.get, HIP_FILTERS)), None)


def filters() -> dict[str, str]:
    """The visibility variables that are set."""
    return {name: os.environ[name] for name in (ROCR_FILTER, *HIP_FILTERS) if name in os.environ}


def only_devices(indices: list[int]) -> dict[str, str]:
    """The variables that hide every GPU but those that are now HIP's devices `indices`."""
    listed = _hip_filter()
    entries = ",".join(listed.split(",")[index].strip() if listed else str(index) for index in indices)
    return {name: entries for name in HIP_FILTERS if name == HIP_FILTERS[0] or name in os.environ}


def visible(nodes: list[Node]) -> list[Gpu]:
    """HIP's devices. The runtime skips GPUs that it cannot open; if that is all of them, they are kept here."""
    nodes = [node for node in nodes if node.can_be_opened] or nodes
    if ROCR_FILTER in os.environ:
        nodes = _select(nodes, os.environ[ROCR_FILTER])
    if listed := _hip_filter():
        nodes = _select(nodes, listed)
    return [replace(node.gpu, index=index) for index, node in enumerate(nodes)]


def largest(gpus: list[Gpu]) -> Gpu:
    """So a discrete card before an integrated one."""
    return max(gpus, key=lambda gpu: gpu.compute_units)


def arch_override() -> str | None:
    arch = os.environ.get("GPULAB_ARCH") or None
    if arch and not re.fullmatch(r"gfx[0-9a-f]{3,4}", arch):
        raise GpulabError(f"GPULAB_ARCH is {arch!r}, which is not an architecture. Write it as in gfx1100.")
    return arch


def arch_of(gpu: Gpu) -> str:
    arch = arch_override() or gpu.arch
    if arch == UNKNOWN_ARCH:
        raise GpulabError("This kernel does not name the GPU's architecture. Set GPULAB_ARCH, as in gfx1100.")
    return arch


def usable_gpu() -> Gpu:
    nodes = read_nodes()
    if not nodes:
        raise GpulabError(f"No AMD GPU is listed in /{TOPOLOGY}. Is the amdgpu driver loaded?")
    if not any(node.can_be_opened for node in nodes):
        raise GpulabError(f"There is an AMD GPU, but /dev/kfd or /dev/dri/renderD* cannot be opened. {ACCESS_FIX}")
    if not (gpus := visible(nodes)):
        settings = " and ".join(f"{name}={value}" for name, value in filters().items())
        raise GpulabError(f"There is an AMD GPU, but it is hidden by {settings}. Run `unset {' '.join(filters())}`.")
    return replace(largest(gpus), arch=arch_of(largest(gpus)))
