"""A timing process that stays alive between calls, as its parent sees it. Nothing that it says is taken on trust."""

import contextlib
import ctypes
import fcntl
import json
import mmap
import os
import select
import sys
import tempfile
import threading
import time
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec

from gpulab.agent.workloads import Inputs
from gpulab.errors import GpulabError
from gpulab.hip.emulator.settings import child_environment, settings_text
from gpulab.machine.process import run_child
from gpulab.machine.targets import Target

SWEEP_BYTES = 512 << 20  # twice the largest last-level cache in machine/architectures.py
FIRST_CALL_SECONDS = 180.0  # in which Triton compiles and autotunes
CALL_SECONDS = 20.0
_LIFE_SECONDS = 24 * 3600
_LONGEST_REPLY = 1 << 14
_ALLOW_SEALING, _ADD_SEALS, _FIXED_SIZE = 3, 1033, 7


class Broken(Exception):
    """The process reported an error, ended, or did not answer. It is of no more use."""


class _Reply(msgspec.Struct):
    ms: float | None = None
    error: str | None = None


def _shared_memory(size: int) -> int:
    """Its size is sealed: a child that could shrink it could crash the parent."""
    handle = int(ctypes.CDLL(None).memfd_create(b"gpulab", _ALLOW_SEALING))
    os.ftruncate(handle, size)
    fcntl.fcntl(handle, _ADD_SEALS, _FIXED_SIZE)
    return handle


class Stopwatch:
    """For inputs laid out like `first`. `helper` is the library of stopwatch.hip, and None for Triton."""

    def __init__(self, target: Target, helper: Path | None, first: Inputs) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="gpulab-timing-", ignore_cleanup_errors=True)
        self._dismissed, self._warm, folder = False, set[Path](), Path(self._scratch.name)
        self._holds: Inputs | None = None
        sizes = 2 * first.sizes
        *places, total = accumulate((size + -size % mmap.PAGESIZE for size in sizes), initial=0)
        memory, (their_in, self._requests), (self._replies, their_out) = _shared_memory(total), os.pipe(), os.pipe()
        whole = memoryview(mmap.mmap(memory, total))
        views = [whole[place : place + size] for place, size in zip(places, sizes, strict=True)]
        self._given, self._returned = views[: len(first.sizes)], views[len(first.sizes) :]
        self._theirs = memory, their_in, their_out
        plan = {
            "language": "hip" if helper else "triton", "helper": str(helper), "device": "cuda" if target.gpu else "cpu",
            "sweep_bytes": SWEEP_BYTES if target.gpu else 0, "sizes": first.sizes, "outputs": first.outputs,
            "places": places, "memory": memory, "requests": their_in, "replies": their_out,
        }  # fmt: skip
        (folder / "plan.json").write_text(json.dumps(plan))
        env = {**target.environment, "GPULAB_TARGET": target.name, "TRITON_CACHE_DIR": str(folder / "triton-cache")}
        if not target.gpu:
            env |= child_environment(settings_text(target.arch), folder / "report.json")
        self._ending = "The process was lost."
        self._thread = threading.Thread(target=self._watch, args=(folder, env), daemon=True)
        self._thread.start()

    def _watch(self, folder: Path, env: dict[str, str]) -> None:
        """If this process ends first, the child finds its pipe closed, and ends too."""
        command = [sys.executable, "-P", "-m", "gpulab.agent.stopwatch_worker"]
        options: dict[str, Any] = {"env": env, "pass_fds": self._theirs, "dismissed": lambda: self._dismissed}
        try:
            finished = run_child(command, scratch=folder, seconds=_LIFE_SECONDS, **options)
            self._ending = "\n".join([f"The process {finished.ending}.", *finished.stderr.splitlines()[-3:]])
        except GpulabError as error:
            self._ending = str(error)

    def sweep_ms(self) -> float:
        """The time to read SWEEP_BYTES. Ask before any candidate is loaded."""
        return self._ask(FIRST_CALL_SECONDS, "sweep")

    def warm_up(self, file: Path, inputs: Inputs) -> None:
        """An untimed call, on inputs that no timed call will get."""
        if file not in self._warm:
            self._prepare(file, inputs)
            self._ask(FIRST_CALL_SECONDS, "run")
            self._warm.add(file)

    def time(self, file: Path, inputs: Inputs) -> tuple[float, float, list[memoryview]]:
        """Milliseconds by the child's clock and by this one's, and the buffers as the call left them."""
        self._prepare(file, inputs)
        began = time.perf_counter()
        theirs = self._ask(CALL_SECONDS, "run")
        ours = 1000 * (time.perf_counter() - began)
        self._ask(CALL_SECONDS, "fetch")
        return theirs, ours, self._returned

    def _prepare(self, file: Path, inputs: Inputs) -> None:
        if new := self._holds is not inputs:
            inputs.write(self._given)
            self._holds = inputs
        self._ask(FIRST_CALL_SECONDS, "prepare", str(file), inputs.arguments, new)

    def _ask(self, seconds: float, *request: Any) -> float:
        if select.select([self._replies], [], [], 0)[0]:
            raise Broken("The timing process answered before it was asked.")
        os.write(self._requests, json.dumps(request).encode() + b"\n")
        line, deadline = b"", time.monotonic() + seconds
        while not line.endswith(b"\n") and len(line) < _LONGEST_REPLY:
            if select.select([self._replies], [], [], 0.05)[0]:
                line += os.read(self._replies, _LONGEST_REPLY)
            elif not self._thread.is_alive():
                raise Broken(self._ending)
            if time.monotonic() > deadline:
                raise Broken(f"It did not finish in {seconds:g} s.")
        try:
            reply = msgspec.json.decode(line, type=_Reply)
        except ValueError:
            raise Broken("The timing process answered with something that is no time.") from None
        if reply.error is not None:
            raise Broken(reply.error)
        return reply.ms or 0.0

    def close(self) -> None:
        self._dismissed = True
        self._thread.join()
        for handle in (*self._theirs, self._requests, self._replies):
            with contextlib.suppress(OSError):
                os.close(handle)
        self._scratch.cleanup()
