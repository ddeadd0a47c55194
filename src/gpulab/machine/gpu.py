"""A GPU, as its driver describes it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Gpu:
    name: str
    arch: str  # gfx1100 or sm_90
    compute_units: int
    wave_size: int
    index: int = 0  # the device number that HIP and torch give it
    numa_node: int | None = None  # the host memory that is nearest


def system_path(relative: str) -> Path:
    """A path under /, or under GPULAB_SYSROOT, which stands in for another machine's /sys, /dev and /opt."""
    return Path(os.environ.get("GPULAB_SYSROOT") or "/", relative)


def numa_node_of(pci_address: str) -> int | None:
    try:
        node = int(system_path(f"sys/bus/pci/devices/{pci_address.lower()}/numa_node").read_text())
    except (OSError, ValueError):
        return None
    return node if node >= 0 else None
