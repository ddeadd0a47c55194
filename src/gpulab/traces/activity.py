"""When a GPU was busy and when it waited."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

LONGEST_GAPS = 5
SHORT_GAP_NS = 20_000  # the most that a launch or a wait for the host explains


@dataclass(frozen=True)
class Gap:
    start_ns: int
    duration_ns: int
    after: str
    before: str
    host_call: str  # the call that fills at least half of the gap, if one does


@dataclass(frozen=True)
class Activity:
    gpu: str
    start_ns: int
    span_ns: int  # from the start of its first kernel or copy to the end of its last
    busy_ns: int  # with a kernel or a copy running; overlaps count once
    kernel_ns: int  # with a kernel running
    short_gaps_ns: int
    gaps: tuple[Gap, ...]

    @property
    def idle_ns(self) -> int:
        return self.span_ns - self.busy_ns

    @property
    def busy_share(self) -> float:
        return self.busy_ns / self.span_ns if self.span_ns else 1.0


def covered_ns(table: pd.DataFrame) -> int:
    """The time in which at least one row is running. The rows are in order of their starts."""
    if not len(table):
        return 0
    starts, reached = table["start_ns"].to_numpy(), np.maximum.accumulate(table["end_ns"].to_numpy())
    return int(reached[-1] - starts[0] - np.maximum(starts[1:] - reached[:-1], 0).sum())


def by_gpu(dispatches: pd.DataFrame, copies: pd.DataFrame, calls: pd.DataFrame) -> tuple[Activity, ...]:
    found, columns = [], ["name", "start_ns", "end_ns"]
    groups = dispatches.groupby("gpu")[columns]
    for gpu, kernels in groups:
        own = copies if groups.ngroups == 1 else copies[copies["gpu"] == gpu]
        found.append(_activity(gpu, kernels[columns], own.assign(name="copy " + own["direction"])[columns], calls))
    return tuple(sorted(found, key=lambda activity: -activity.busy_ns))


def _activity(gpu: str, kernels: pd.DataFrame, copies: pd.DataFrame, calls: pd.DataFrame) -> Activity:
    work = pd.concat([kernels, copies]).sort_values("start_ns", kind="stable") if len(copies) else kernels
    names, starts = work["name"].to_numpy(), work["start_ns"].to_numpy()
    reached = np.maximum.accumulate(work["end_ns"].to_numpy())
    waits = np.maximum(starts[1:] - reached[:-1], 0)
    gaps = []
    for index in np.argsort(-waits, kind="stable")[:LONGEST_GAPS]:
        if waits[index]:
            last = np.searchsorted(reached, reached[index])  # the row that ended last, which may have started early
            host = _host_call(calls, reached[index], starts[index + 1])
            gaps.append(Gap(int(reached[index]), int(waits[index]), names[last], names[index + 1], host))
    span, short = int(reached[-1] - starts[0]), int(waits[waits <= SHORT_GAP_NS].sum())
    return Activity(gpu, int(starts[0]), span, span - int(waits.sum()), covered_ns(kernels), short, tuple(gaps))


def _host_call(calls: pd.DataFrame, start: Any, end: Any) -> str:
    overlap = (calls["end_ns"].clip(upper=end) - calls["start_ns"].clip(lower=start)).clip(lower=0)
    totals = overlap[overlap > 0].groupby(calls["name"]).sum()
    return str(totals.idxmax()) if len(totals) and totals.max() >= (end - start) / 2 else ""
