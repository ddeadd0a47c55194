"""AMD GPUs, read from the kernel driver's (KFD) topology, which needs no ROCm."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.machine.gpu import Gpu, numa_node_of

TOPOLOGY = "sys/class/kfd/kfd/topology/nodes"
# ROCr's list filters the devices first. The first of the others that is set then indexes what is left.
ROCR_FILTER = "ROCR_VISIBLE_DEVICES"
HIP_FILTERS = ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")


@dataclass(frozen=True)
class Node:
    gpu: Gpu
    uuid: str
    render_device: Path


def arch_name(version: int) -> str:
    """110000 is gfx1100 and 90010 is gfx90a: the last two parts are written in hexadecimal."""
    return f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"


def read_nodes(sysroot: Path = Path("/")) -> list[Node]:
    """The GPU nodes that this process may read, in the runtime's order."""
    folders = [folder for folder in (sysroot / TOPOLOGY).glob("*") if folder.name.isdigit()]
    nodes = []
    for folder in sorted(folders, key=lambda folder: int(folder.name)):
        try:
            lines = [line.split() for line in (folder / "properties").read_text().splitlines()]
        except OSError:  # a container withholds this GPU
            continue
        facts = {words[0]: int(words[1]) for words in lines if len(words) == 2 and words[1].isdigit()}
        if not facts.get("simd_count"):
            continue
        version = facts.get("gfx_target_version")
        arch = arch_name(version) if version else "unknown"
        units = facts["simd_count"] // (facts.get("simd_per_cu") or 1)
        slot = facts.get("location_id", 0)  # its low three bits number a partition of the card
        numa_node = numa_node_of(f"{facts.get('domain', 0):04x}:{slot >> 8:02x}:{slot >> 3 & 31:02x}.0", sysroot)
        gpu = Gpu(f"AMD {arch}", arch, units, facts.get("wave_front_size", 64), numa_node=numa_node)
        render_device = sysroot / f"dev/dri/renderD{facts.get('drm_render_minor')}"
        nodes.append(Node(gpu, f"GPU-{facts.get('unique_id', 0):016x}", render_device))
    return nodes


def _select(nodes: list[Node], listed: str) -> list[Node]:
    """Like the runtime, stop at the first entry that names no device."""
    chosen: list[Node] = []
    for entry in (entry.strip() for entry in listed.split(",")):
        if entry.isdigit():
            matches = nodes[int(entry) : int(entry) + 1]
        else:
            matches = [node for node in nodes if entry.startswith("GPU-") and node.uuid.startswith(entry)]
        if len(matches) != 1 or matches[0] in chosen:
            break
        chosen += matches
    return chosen


def _hip_filter() -> str | None:
    return next(filter(None, map(os.environ.get, HIP_FILTERS)), None)


def only_device(index: int) -> dict[str, str]:
    """The variables that hide every GPU but the one that is now HIP's device `index`."""
    listed = _hip_filter()
    entry = listed.split(",")[index].strip() if listed else str(index)
    return {name: entry for name in HIP_FILTERS if name == HIP_FILTERS[0] or name in os.environ}


def visible(nodes: list[Node]) -> list[Gpu]:
    if ROCR_FILTER in os.environ:
        nodes = _select(nodes, os.environ[ROCR_FILTER])
    if listed := _hip_filter():
        nodes = _select(nodes, listed)
    return [replace(node.gpu, index=index) for index, node in enumerate(nodes)]


def usable_gpu(sysroot: Path = Path("/")) -> Gpu:
    """The largest GPU that can be opened, so a discrete card before an integrated one."""
    nodes = read_nodes(sysroot)
    if not nodes:
        raise GpulabError(f"No AMD GPU is listed in /{TOPOLOGY}. Is the amdgpu driver loaded?")
    openable = [node for node in nodes if os.access(node.render_device, os.R_OK | os.W_OK)]
    if not openable or not os.access(sysroot / "dev/kfd", os.R_OK | os.W_OK):
        raise GpulabError(
            "There is an AMD GPU, but /dev/kfd or /dev/dri/renderD* cannot be opened. Run `sudo usermod -aG "
            "render,video $USER` and log in again; give a container --device=/dev/kfd --device=/dev/dri."
        )
    gpus = visible(openable)
    if not gpus:
        names = [name for name in (ROCR_FILTER, *HIP_FILTERS) if name in os.environ]
        settings = " and ".join(f"{name}={os.environ[name]}" for name in names)
        raise GpulabError(f"There is an AMD GPU, but {settings} hides it. Run `unset {' '.join(names)}`.")
    gpu = max(gpus, key=lambda gpu: gpu.compute_units)
    gpu = replace(gpu, arch=os.environ.get("GPULAB_ARCH") or gpu.arch)
    if gpu.arch == "unknown":
        raise GpulabError("This kernel does not name the GPU's architecture. Set GPULAB_ARCH, as in gfx1100.")
    return gpu
