"""The roofline model: a card's two ceilings, a kernel's place under them, and how to find that place."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpulab.errors import GpulabError


@dataclass(frozen=True)
class Point:
    """A job's work, and its time if a GPU ran it."""

    name: str
    flops: float
    bytes: float  # each input read once and each output written once
    ms: float | None = None  # never on the emulator
    device: str = ""  # that took the time
    bytes_touched: int | None = None  # only on the emulator: the cache lines of every access, as if nothing were cached

    def __post_init__(self) -> None:
        if not (self.flops > 0 and self.bytes > 0):
            raise GpulabError(f"{self.name} needs flops and bytes above 0. For a plain copy, count 1 flop an element.")

    @property
    def intensity(self) -> float:
        return self.flops / self.bytes

    @property
    def gflop_per_s(self) -> float | None:
        return self.flops / self.ms / 1e6 if self.ms else None


@dataclass(frozen=True)
class Roof:
    device: str
    gb_per_s: float
    gflop_per_s: float

    @property
    def ridge(self) -> float:
        """The intensity at which the two ceilings meet, in operations a byte."""
        return self.gflop_per_s / self.gb_per_s

    def height(self, intensity: float) -> float:
        """In GFLOP/s."""
        return min(self.gflop_per_s, intensity * self.gb_per_s)

    def floor_ms(self, point: Point) -> float:
        return point.flops / self.height(point.intensity) / 1e6

    def limit(self, point: Point) -> str:
        return "memory" if point.intensity < self.ridge else "compute"

    def share(self, point: Point) -> float | None:
        """How much of the roof the point reaches, if it was timed on this device."""
        return self.floor_ms(point) / point.ms if point.ms and point.device == self.device else None


def place(name: str, file: str | Path, *arguments: Any, flops: float, bytes: float) -> Point:
    """Call the file's `solve` on these tensors: a GPU times it from a cold cache, and the emulator counts."""
    from gpulab.hip.tensors import load

    module = load(file)
    module.call("solve", *arguments)
    if not module.target.gpu:
        return Point(name, flops, bytes, bytes_touched=module.report.total("global_bytes_moved"))
    import torch

    from gpulab.measure.timer import cold_times

    with torch.cuda.device(module.target.torch_device):
        ms = cold_times({name: module.bind("solve", *arguments)})[name]
        module.finish("solve")
    return Point(name, flops, bytes, ms, module.target.device)
