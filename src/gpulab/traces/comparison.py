"""Two recordings side by side: before a change, and after it."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gpulab.errors import GpulabError
from gpulab.language.translating import label
from gpulab.tables import table
from gpulab.traces.activity import covered_ns
from gpulab.traces.loading import trace
from gpulab.traces.names import clipped
from gpulab.traces.recording import Recording
from gpulab.traces.units import duration
from gpulab.traces.wording import NOT_GPU_TIME, paragraph, warnings


@dataclass(frozen=True)
class Change:
    name: str
    before_ns: int
    after_ns: int
    before_calls: int | None = None
    after_calls: int | None = None

    def cells(self) -> list[str]:
        before, after = self.before_ns, self.after_ns
        if before and after:
            verdict = f"{before / after:.2f}x less" if after < before else f"{after / before:.2f}x more"
        else:
            verdict = "gone" if before else "new"
        calls = "" if self.before_calls is None else f"{self.before_calls:,} -> {self.after_calls:,}"
        name = label(self.name) if self.name in ("idle", "copies", "kernels") else clipped(self.name)
        return [name, calls, duration(before), duration(after), label("same" if before == after else verdict)]


@dataclass(frozen=True, repr=False)
class Comparison:
    before: Recording
    after: Recording
    totals: tuple[Change, ...]
    kernels: tuple[Change, ...]  # the largest change first

    def report(self, top: int = 10) -> str:
        lines = [f"Before: {self.before.label}", f"After:  {self.after.label}"]
        lines += [] if self.before.gpu_time else [NOT_GPU_TIME]
        notes = [*warnings(self.before), *warnings(self.after)]
        if self.before.label != self.after.label:
            notes.append("The devices or the profilers differ, so a change may be theirs and not the program's.")
        lines += [paragraph(f"Warning: {note}", "  ") for note in notes]
        for title, changes in (("in all", self.totals), ("kernel", self.kernels[:top])):
            lines += ["", table([title, "calls", "before", "after", "time"], [change.cells() for change in changes])]
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        changes = {"totals": list(map(asdict, self.totals)), "kernels": list(map(asdict, self.kernels))}
        return {**self.after.to_json(), "before": self.before.to_json(), "changes": changes}

    def __repr__(self) -> str:
        return self.report()


def compare(before: Recording | str | Path, after: Recording | str | Path) -> Comparison:
    old, new = (each if isinstance(each, Recording) else trace(each) for each in (before, after))
    if old.gpu_time != new.gpu_time:
        raise GpulabError("One trace holds a GPU's times and the other a CPU's, so they cannot be compared.")
    times: tuple[Counter[str], ...] = Counter(), Counter()
    calls: tuple[Counter[str], ...] = Counter(), Counter()
    for side, recording in enumerate((old, new)):
        if not recording.kernels or recording.kernels[0].total_ns is None:
            raise GpulabError(f"The trace from {('before', 'after')[side]} holds no kernel times to compare.")
        for kernel in recording.kernels:
            times[side][kernel.name] += kernel.total_ns or 0
            calls[side][kernel.name] += kernel.calls
    kernels = [
        Change(name, times[0][name], times[1][name], calls[0][name], calls[1][name]) for name in calls[0] | calls[1]
    ]
    kernels.sort(key=lambda change: -abs(change.after_ns - change.before_ns))

    totals = []
    if old.activity and new.activity:
        first, second = old.activity[0], new.activity[0]
        totals += [
            Change("first work to last", first.span_ns, second.span_ns),
            Change("idle", first.idle_ns, second.idle_ns),
        ]
    if len(old.copies) or len(new.copies):
        totals.append(
            Change("copies", covered_ns(old.copies), covered_ns(new.copies), len(old.copies), len(new.copies))
        )
    totals.append(Change("kernels", times[0].total(), times[1].total(), calls[0].total(), calls[1].total()))
    return Comparison(old, new, tuple(totals), tuple(kernels))
