"""The child process that times candidates. It sees the inputs, and never the expected values.

`python -m gpulab.agent.stopwatch_worker` reads plan.json, and then answers one line of JSON with another. Arrays
come and go through shared memory: first every buffer as it starts, then every buffer as the call left it.
"""

import ctypes
import json
import mmap
import os
import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from gpulab.hip.library import Library

Call = Callable[[], object]


class HipDevice:
    """It needs no torch, so it starts in a moment."""

    def __init__(self, plan: dict[str, Any]) -> None:
        self._own, self._libraries = Library(plan["helper"]), dict[str, Library]()
        self.allocate, self.wait = self._own.allocate, self._own.finish
        self.sweep: Call = lambda: None
        if size := plan["sweep_bytes"]:
            self.sweep = self._own.bind("sweep", [struct.pack("P", self.allocate(size)), struct.pack("Q", size)])

    def host(self, memory: memoryview) -> int:
        return ctypes.addressof(ctypes.c_char.from_buffer(memory))

    def copy(self, to: int, source: int, size: int) -> None:
        self._own.copy(to, source, size)

    def bind(self, file: str, arguments: list[dict[str, Any]], buffers: list[int]) -> Call:
        if file not in self._libraries:
            self._libraries[file] = Library(file)
        library = self._libraries[file]
        values = [buffers[a["buffer"]] + a["offset"] if "buffer" in a else a["value"] for a in arguments]
        types = library.signature("solve")[1:]
        return library.bind("solve", [struct.pack(t.code or "", v) for t, v in zip(types, values, strict=True)])

    def raise_errors(self, file: str) -> None:
        self._libraries[file].finish()


class TorchDevice:
    def __init__(self, plan: dict[str, Any]) -> None:
        import torch

        from gpulab.measure.rungs import TritonRung

        self._torch, self._load, self._rungs = torch, TritonRung, dict[str, TritonRung]()
        self._device = plan["device"]
        self.wait: Call = torch.cuda.synchronize if self._device == "cuda" else lambda: None
        self.sweep: Call = torch.ones(plan["sweep_bytes"] // 4, device=self._device).sum

    def allocate(self, size: int) -> Any:
        return self._torch.empty(size, dtype=self._torch.uint8, device=self._device)

    def host(self, memory: memoryview) -> Any:
        return self._torch.frombuffer(memory, dtype=self._torch.uint8)

    def copy(self, to: Any, source: Any, size: int) -> None:
        to.copy_(source)

    def bind(self, file: str, arguments: list[dict[str, Any]], buffers: list[Any]) -> Call:
        def tensor(a: dict[str, Any]) -> Any:
            flat = buffers[a["buffer"]][a["offset"] :].view(getattr(self._torch, a["dtype"]))
            return flat.as_strided(a["shape"], a["strides"])

        if file not in self._rungs:
            self._rungs[file] = self._load(Path(file))
        return self._rungs[file].bind("solve", *(tensor(a) if "buffer" in a else a["value"] for a in arguments))

    def raise_errors(self, file: str) -> None:
        """Triton raises them at the launch."""


def timed(call: Call, wait: Call, clock: Callable[[], float] = perf_counter) -> float:
    """Milliseconds from an idle device to an idle device, so that work on any stream counts."""
    wait()
    began = clock()
    call()
    wait()
    return 1000 * (clock() - began)


class Bench:
    """Each public method is a request."""

    def __init__(self, device: Any, plan: dict[str, Any], memory: memoryview) -> None:
        self._device, self._sizes, self._outputs = device, plan["sizes"], plan["outputs"]
        views = [memory[first : first + size] for first, size in zip(plan["places"], 2 * self._sizes, strict=True)]
        hosts = [device.host(view) for view in views]
        self._given, self._returned = hosts[: len(self._sizes)], hosts[len(self._sizes) :]
        self._buffers = [device.allocate(size) for size in self._sizes]
        self._snapshots = {number: device.allocate(self._sizes[number]) for number in self._outputs}
        self._file, self._call = "", device.sweep

    def sweep(self) -> float:
        return min(timed(self._device.sweep, self._device.wait) for _ in range(3))

    def prepare(self, file: str, arguments: list[dict[str, Any]], new_inputs: bool) -> None:
        self._file, self._call = file, self._device.bind(file, arguments, self._buffers)
        for number in range(len(self._sizes)) if new_inputs else self._outputs:
            self._device.copy(self._buffers[number], self._given[number], self._sizes[number])
        self._device.wait()

    def run(self) -> float:
        """What is judged is the output at the moment when the clock stopped."""
        self._device.sweep()
        ms = timed(self._call, self._device.wait)
        for number, snapshot in self._snapshots.items():
            self._device.copy(snapshot, self._buffers[number], self._sizes[number])
        self._device.raise_errors(self._file)
        self._device.wait()
        return ms

    def fetch(self) -> None:
        for number, snapshot in self._snapshots.items():
            self._device.copy(self._returned[number], snapshot, self._sizes[number])


def main() -> None:
    plan = json.loads(Path("plan.json").read_text())
    device = HipDevice(plan) if plan["language"] == "hip" else TorchDevice(plan)
    memory = mmap.mmap(plan["memory"], 0)  # named, so that it stays mapped
    bench = Bench(device, plan, memoryview(memory))
    reply = partial(print, file=os.fdopen(plan["replies"], "w"), flush=True)
    for line in os.fdopen(plan["requests"]):
        name, *arguments = json.loads(line)
        try:
            reply(json.dumps({"ms": getattr(bench, name)(*arguments)}))
        except Exception as error:  # the candidate's own
            reply(json.dumps({"error": f"{type(error).__name__}: {error}"[-1500:]}))


if __name__ == "__main__":
    main()
