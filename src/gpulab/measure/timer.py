"""The one timer, for our kernels and for torch alike."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import torch

from gpulab.measure.results import Time
from gpulab.measure.spec import FLUSHES

ROUNDS = 40
WARM_UP_ROUNDS = 3
FLUSH_BYTES = 512 << 20  # twice the largest last-level cache in machine/architectures.py


class Timer:
    def __init__(self, flushes: int = FLUSHES) -> None:
        """More flushes give the host longer to queue a call."""
        self._flushes = flushes
        free_bytes = torch.cuda.mem_get_info()[0]
        self._flush = torch.ones(min(FLUSH_BYTES, free_bytes // 8) // 4, device="cuda")

    def once(self, call: Callable[[], object]) -> float:
        """Milliseconds between two device events, from a cold cache.

        Reading a large buffer evicts the inputs and, unlike writing one, leaves no dirty lines for the timed
        call to write back. It also keeps the GPU busy while the call is queued, so launch time is left out.
        """
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        for _ in range(self._flushes):
            self._flush.sum()
        start.record()
        call()
        stop.record()
        torch.cuda.synchronize()
        return float(start.elapsed_time(stop))


def interleaved(samplers: Mapping[str, Callable[[], float]], rounds: int = ROUNDS) -> dict[str, Time]:
    """Each round takes one sample of each, in a new order, so that drift and heat fall on all alike."""
    rng = np.random.default_rng(0)
    samples: dict[str, list[float]] = {name: [] for name in samplers}
    for _ in range(WARM_UP_ROUNDS + rounds):
        for name in rng.permutation(list(samplers)):
            samples[name].append(samplers[name]())
    return {
        name: Time(*np.percentile(values[WARM_UP_ROUNDS:], [50, 10, 90]).round(6).tolist())
        for name, values in samples.items()
    }


def cold_times(calls: Mapping[str, Callable[[], object]], rounds: int = 15) -> dict[str, float]:
    """The median milliseconds of each call, taking turns, each from a cold cache."""
    timer = Timer()
    times = interleaved({name: partial(timer.once, call) for name, call in calls.items()}, rounds)
    return {name: time.ms for name, time in times.items()}


def floats_that_fit(wanted: int, arrays: int) -> int:
    """`wanted`, halved until that many arrays of it fill at most half of the GPU's free memory."""
    torch.cuda.empty_cache()
    while wanted > 1 and 4 * wanted * arrays > torch.cuda.mem_get_info()[0] // 2:
        wanted //= 2
    return wanted
