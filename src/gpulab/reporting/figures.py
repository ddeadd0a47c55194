"""The tables of a draft: the environment, the emulator's counts, and kernel times. Each names its device."""

from collections.abc import Sequence
from pathlib import Path

from gpulab import __version__
from gpulab.doctor.environment import NONE, environment, package_version
from gpulab.errors import GpulabError
from gpulab.hip.emulator.report import Report
from gpulab.machine.targets import Target
from gpulab.privacy import scrub
from gpulab.reporting.markdown import table
from gpulab.traces.names import clipped
from gpulab.traces.recording import Recording
from gpulab.traces.units import duration

COUNTS = {"lds_bank_conflicts": "LDS bank conflicts", "global_transactions": "global transactions"}
NOT_TIMES = "These are counts from GPU Lab's emulator, which models the hardware on a CPU. They are not times."
_TOP = 5


def versions(packages: Sequence[str]) -> dict[str, str]:
    """Each is the name of an installed package, or NAME=VERSION."""
    found = {}
    for package in packages:
        name, _, given = package.replace("==", "=").partition("=")
        if not name.strip():
            raise GpulabError(f"--package takes NAME or NAME=VERSION, and not {package!r}.")
        found[name] = given or package_version(name)
        if found[name] == NONE:
            raise GpulabError(f"No package {name!r} is installed here. Give its version, as in --package {name}=1.2.")
    return found


def facts(where: Target, packages: dict[str, str]) -> dict[str, str]:
    known = {
        name: value for name, value in environment(where).items() if value != NONE and name not in ("uv", "NUMA node")
    }
    # The doctor's line says more than a version, unless the user gave another: a script may use its own environment.
    given = {name: version for name, version in packages.items() if version != package_version(name)}
    return {**packages, **known, "gpulab": __version__, **given}


def without_architecture(facts: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in facts.items() if name not in ("Architecture", "Wave size")}


def counts_by_line(report: Report, root: Path) -> str:
    """The lines that cost most."""
    totals: dict[tuple[str, int], list[int]] = {}
    for launch in report.launches:
        for (file, line), counts in launch.lines.items():
            name = str(Path(file).relative_to(root)) if Path(file).is_relative_to(root) else Path(file).name
            sums = totals.get((name, line), [0] * len(COUNTS))
            totals[name, line] = [total + getattr(counts, count) for total, count in zip(sums, COUNTS, strict=True)]
    dearest = sorted(totals.items(), key=lambda item: -sum(item[1]))[:_TOP]
    rows = [[f"`{name}:{line}`", *sums] for (name, line), sums in dearest if any(sums)]
    return f"{table(['line', *COUNTS.values()], rows)}\n\n{NOT_TIMES}" if rows else ""


def _medians(recording: Recording) -> dict[str, tuple[int, float]]:
    """By kernel, the longest in all first: its calls, and their median time. Statistics have only a mean."""
    if not recording.gpu_time:
        raise GpulabError(f"That trace holds a CPU's times, which say nothing about a GPU: {recording.label}.")
    if not recording.kernels or recording.kernels[0].total_ns is None:
        raise GpulabError(f"That trace holds no kernel times: {recording.label}.")
    medians = recording.dispatches.groupby("full_name")["duration_ns"].median()
    found: dict[str, tuple[int, float]] = {}
    for each in recording.kernels:
        typical = float(medians.get(each.full_name, (each.total_ns or 0) / each.calls))
        found[each.full_name if each.name in found else each.name] = each.calls, typical
    return found


def _method(*recordings: Recording) -> str:
    typical = "median" if all(len(each.dispatches) for each in recordings) else "mean, where a file has only totals,"
    labels = list(dict.fromkeys(each.label for each in recordings))
    origin = (
        labels[0] if len(labels) == 1 else f"**different devices or profilers**: before, {'; after, '.join(labels)}"
    )
    notes = " ".join(dict.fromkeys(note for each in recordings for note in each.notes))
    return scrub(f"The {typical} time of one launch, on {origin}. {notes}".strip())


def kernel_times(recording: Recording) -> str:
    rows = [[f"`{clipped(name)}`", calls, duration(round(ns))] for name, (calls, ns) in _medians(recording).items()]
    return f"{_method(recording)}\n\n{table(['kernel', 'launches', 'time'], rows[:_TOP])}"


def kernel_changes(before: Recording, after: Recording) -> str:
    """Those whose total changed most, for better or worse."""
    old, new = _medians(before), _medians(after)
    rows = []
    for name in old | new:
        (calls_then, then), (calls_now, now) = old.get(name, (0, 0.0)), new.get(name, (0, 0.0))
        cells = [duration(round(ns)) if ns else "none" for ns in (then, now)]
        ratio = f"{then / now:.2f}x" if then and now else ""
        row = [f"`{clipped(name)}`", f"{calls_then:,}, {calls_now:,}", *cells, ratio]
        rows.append((abs(calls_then * then - calls_now * now), row))
    chosen = [row for _, row in sorted(rows, reverse=True)[:_TOP]]
    return f"{_method(before, after)}\n\n{table(['kernel', 'launches', 'before', 'after', 'speed-up'], chosen)}"
