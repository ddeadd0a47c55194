"""Times candidates on a GPU, and refuses any time that it has reason to doubt."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from gpulab.agent.log import Candidate
from gpulab.agent.loop import Rejected
from gpulab.agent.workloads import Workload
from gpulab.errors import GpulabError
from gpulab.hip.build import build_library
from gpulab.hip.diagnostics import CompileError
from gpulab.machine.targets import Target
from gpulab.measure.buffers import View
from gpulab.measure.pairs import PAIRS
from gpulab.measure.rounds import one_round
from gpulab.measure.stopwatch import SWEEP_BYTES, Inputs, Stopwatch, helper_library

# Ceilings that no honest kernel reaches. Writes can end in a cache, so bytes may move at twice the rate of reading.
BANDWIDTH_MARGIN = 2.5
GIGAHERTZ = 3.5
FLOPS_A_CYCLE = {"float32": 1024, "narrower": 8192}  # of one compute unit, with its matrix cores
CLOCK_SLACK_MS = 0.1
_FRESH = "no candidate"  # the owner of a process that only measures the card
T = TypeVar("T")


def shortest_ms(inputs: Inputs, read_gb_per_s: float, compute_units: int) -> float:
    """No call that does the work can be quicker."""
    narrow = any(each.dtype in ("float16", "bfloat16", "int8") for each in inputs.arguments if isinstance(each, View))
    gflop_per_s = compute_units * GIGAHERTZ * FLOPS_A_CYCLE["narrower" if narrow else "float32"]
    return max(inputs.bytes_moved / (BANDWIDTH_MARGIN * read_gb_per_s), inputs.flops / gflop_per_s) / 1e6


class Timing:
    """With `apart` each candidate has a process of its own, in which it cannot slow a rival or copy its output.

    It also runs on the emulator, whose times mean nothing. That is for tests.
    """

    def __init__(self, workload: Workload, target: Target, file_of: Callable[[Candidate], Path], apart: bool) -> None:
        self._workload, self._target, self._file_of = workload, target, file_of
        self._apart = apart or not target.gpu
        self._stopwatches: dict[str, Stopwatch] = {}
        self._runnables: dict[str, Path] = {}
        self._samples: dict[str, list[tuple[float, float]]] = defaultdict(list)  # by the child's clock, and by ours
        self._spare: Inputs | None = None  # for warming up
        self.floor_ms = 0.0

    def measure(self, candidates: Sequence[Candidate]) -> list[float]:
        for name in self._stopwatches.keys() - {self._owner(candidate) for candidate in candidates}:
            self._stopwatches.pop(name).close()
        self._spare = spare = self._spare or self._workload.draw()
        for candidate in candidates:
            self._using(candidate, spare, Stopwatch.warm_up)
        inputs = self._workload.draw()
        if inputs.sizes != spare.sizes:
            raise GpulabError(f"The case {self._workload.label} changes its shape, so it cannot be timed.")
        return one_round(candidates, lambda candidate: self._sample(candidate, inputs))

    def _sample(self, candidate: Candidate, inputs: Inputs) -> float:
        ms, ours, returned = self._using(candidate, inputs, Stopwatch.time)
        if complaint := inputs.complaint(returned):
            what = f"It passed the checker, and was wrong when timed, at {self._workload.label}: {complaint}."
            raise Rejected(what, candidate=candidate)
        if not ms > self.floor_ms:  # another program may have had the card while its peak was measured
            self._start(_FRESH, self._runnable(candidate), inputs)
            self._stopwatches.pop(_FRESH).close()
        if not ms > self.floor_ms:
            what = f"It reported {ms:.3g} ms, and this hardware at its peak needs {self.floor_ms:.3g} ms."
            raise Rejected(what, "cheated", candidate=candidate)
        self._samples[candidate.identity].append((ms, ours))
        return ms

    def audit(self, old: Candidate, new: Candidate) -> None:
        """A candidate lives beside its clock. Time that it hides from that one still passes on ours."""
        before, after = (np.array(self._samples[candidate.identity][-PAIRS:]) for candidate in (old, new))
        gain = np.median(before[:, 0]) - np.median(after[:, 0])
        hidden = np.percentile(after[:, 1] - after[:, 0], 25) - np.percentile(before[:, 1] - before[:, 0], 75)
        if self._apart and hidden > max(CLOCK_SLACK_MS, gain / 2):
            what = f"It reported {np.median(after[:, 0]):.3g} ms, and a clock outside it saw {hidden:.3g} ms more."
            raise Rejected(what, "cheated", candidate=new)

    def _owner(self, candidate: Candidate) -> str:
        return candidate.identity if self._apart else ""

    def _using(self, candidate: Candidate, inputs: Inputs, request: Callable[[Stopwatch, Path, Inputs], T]) -> T:
        owner, file = self._owner(candidate), self._runnable(candidate)
        if owner not in self._stopwatches:
            self._start(owner, file, inputs)
        try:
            return request(self._stopwatches[owner], file, inputs)
        except GpulabError as error:
            self._stopwatches.pop(owner).close()
            ending, *printed = str(error).splitlines() or [""]
            what = "\n".join([f"It failed when timed, at {self._workload.label}. {ending}", *printed[-3:]])
            raise Rejected(what[:2000], candidate=candidate) from None

    def _runnable(self, candidate: Candidate) -> Path:
        if candidate.identity not in self._runnables:
            file = self._file_of(candidate)
            try:
                built = file if file.suffix == ".py" else build_library(file, self._target, functions=["solve"])
            except CompileError as error:
                raise Rejected(error.describe(file), candidate=candidate) from None
            self._runnables[candidate.identity] = built
        return self._runnables[candidate.identity]

    def _start(self, owner: str, file: Path, inputs: Inputs) -> None:
        gpu = self._target.gpu
        # Each emulated library has a memory of its own, so there the candidate's is the helper too.
        helper = None if file.suffix == ".py" else helper_library(self._target) if gpu else file
        self._stopwatches[owner] = stopwatch = Stopwatch(self._target, helper, inputs)
        try:
            sweep_ms = stopwatch.start()
        except GpulabError as error:
            raise GpulabError(f"The timing process cannot use {self._target.device}. {error}") from None
        if gpu:
            floor_ms = shortest_ms(inputs, SWEEP_BYTES / sweep_ms / 1e6, gpu.compute_units)
            self.floor_ms = min(self.floor_ms or floor_ms, floor_ms)

    def close(self) -> None:
        while self._stopwatches:
            self._stopwatches.popitem()[1].close()
