"""Lists AMD and Hygon GPUs: from the kernel driver's (KFD) topology, which needs no ROCm, or on WSL without it."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.machine.gpu import Gpu, numa_node_of, system_path
from gpulab.machine.process import run_child

TOPOLOGY = "sys/class/kfd/kfd/topology/nodes"
UNKNOWN_ARCH = "unknown"
_HYGON = 0x1D94
# Before ROCm is installed, WSL knows a card only by the name that Windows gives it.
_WINDOWS_NAMES = {
    r"RX 7900|W7[89]00": "gfx1100",
    r"RX 7[78]00 ?(XT)?$|W7700": "gfx1101",
    r"RX 7600|RX 7700S|W7[56]00": "gfx1102",
    r"8[89]0M": "gfx1150",
    r"80[456]0S": "gfx1151",
    r"RX 9060": "gfx1200",
    r"RX 9070|R9700": "gfx1201",
}


@dataclass(frozen=True)
class Node:
    gpu: Gpu
    uuid: str
    devices: tuple[Path, ...]  # the files that a process must open to use it

    @property
    def can_be_opened(self) -> bool:
        return all(os.access(device, os.R_OK | os.W_OK) for device in self.devices)


def is_wsl() -> bool:
    return system_path("dev/dxg").exists()


def read_nodes() -> list[Node]:
    """The GPUs that this process may know of, in the runtime's order."""
    folders = [folder for folder in system_path(TOPOLOGY).glob("*") if folder.name.isdigit()]
    if not folders and is_wsl():
        return [Node(gpu, "", (system_path("dev/dxg"),)) for gpu in _wsl_gpus(os.environ.get("PATH", ""))]
    nodes = [_read_node(folder) for folder in sorted(folders, key=lambda folder: int(folder.name))]
    return [node for node in nodes if node]


def arch_name(version: int) -> str:
    """110000 is gfx1100 and 90010 is gfx90a: the last two parts are written in hexadecimal."""
    return f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"


def _read_node(folder: Path) -> Node | None:
    try:
        lines = [line.split() for line in (folder / "properties").read_text(errors="replace").splitlines()]
    except OSError:  # a container withholds this GPU
        return None
    facts = {words[0]: int(words[1]) for words in lines if len(words) == 2 and words[1].isdigit()}
    if not facts.get("simd_count"):  # a CPU
        return None
    version = facts.get("gfx_target_version")
    arch = arch_name(version) if version else UNKNOWN_ARCH
    slot = facts.get("location_id", 0)  # its low three bits number a partition of the card
    pci_address = f"{facts.get('domain', 0):04x}:{slot >> 8:02x}:{slot >> 3 & 31:02x}.0"
    gpu = Gpu(
        name=f"{'Hygon' if facts.get('vendor_id') == _HYGON else 'AMD'} {arch}",
        arch=arch,
        compute_units=facts["simd_count"] // (facts.get("simd_per_cu") or 1),
        wave_size=facts.get("wave_front_size", 64),
        numa_node=numa_node_of(pci_address),
    )
    devices = system_path("dev/kfd"), system_path(f"dev/dri/renderD{facts.get('drm_render_minor')}")
    return Node(gpu, f"GPU-{facts.get('unique_id', 0):016x}", devices)


def parse_rocminfo(text: str) -> list[Gpu]:
    gpus = []
    for agent in re.split(r"(?m)^\s*Agent \d+\s*$", re.sub(r"\x1b\[[\d;]*m", "", text))[1:]:
        # The first of each key is the agent's own; later ones describe its instruction sets.
        facts = dict(reversed(re.findall(r"(?m)^\s*(\w[\w ]*):[ \t]*(.*?)\s*$", agent)))
        if facts.get("Device Type") in ("GPU", "DCU"):
            arch = facts["Name"].split(":")[0]
            lanes = int(facts["Wavefront Size"].split("(")[0])
            gpus.append(Gpu(facts.get("Marketing Name") or f"AMD {arch}", arch, int(facts["Compute Unit"]), lanes))
    return gpus


def _output(command: list[str]) -> str:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return run_child(command, scratch=Path(scratch), seconds=30).stdout
    except GpulabError:
        return ""


@lru_cache
def _wsl_gpus(search_path: str) -> list[Gpu]:
    if shutil.which("rocminfo", path=search_path) and (gpus := parse_rocminfo(_output(["rocminfo"]))):
        return gpus
    names = _output(["powershell.exe", "-NoProfile", "-Command", "(Get-CimInstance Win32_VideoController).Name"])
    return [
        Gpu(name, arch, compute_units=0, wave_size=32)
        for name in map(str.strip, names.splitlines())
        for pattern, arch in _WINDOWS_NAMES.items()
        if "Radeon" in name and re.search(pattern, name)
    ]
