"""A measurement as text."""

from collections.abc import Sequence

from gpulab.language.translating import label
from gpulab.measure.results import EXECUTED, Measurement
from gpulab.measure.rounds import Time
from gpulab.measure.suites import COPY, LARGE_BYTES, last_scores, scores
from gpulab.tables import table


def _table(headings: list[str], rows: Sequence[Sequence[object]]) -> str:
    """Rungs and shapes have the course's own names, so even one word is translated."""
    return table(headings, [[label(cell) for cell in row] for row in rows])


def describe(measurement: Measurement) -> str:
    notes = [f"{result.version}: {result.note}" for result in measurement.results if result.note]
    if measurement.baseline_time:
        return "\n".join(
            [measurement.title, _times(measurement), *notes, *_roofline(measurement), *_suite(measurement)]
        )
    lines = [measurement.title, _counts(measurement)]
    if measurement.simulator:
        lines += ["", f"The same, compiled for AMD, on {measurement.simulator}", _executed(measurement)]
    lines += [*notes, *_roofline(measurement), "These are counts. Only a GPU gives a time."]
    if recorded := measurement.recorded:
        lines += ["", f"Recorded on {recorded.date}, not on this machine:", describe(recorded)]
    return "\n".join(lines)


def _roofline(measurement: Measurement) -> list[str]:
    operations, size, roof = measurement.operations, measurement.bytes_moved, measurement.roof
    if not operations:
        return []
    lines = [f"The job is {operations:,} operations on {size:,} bytes, which is {operations / size:.3g} for each byte."]
    if roof:
        ceilings = f"{roof.gb_per_s:,.0f} GB/s for a copy, and {roof.gflop_per_s:,.0f} GFLOP/s for torch.matmul"
        shares = ", ".join(f"{point.name} {roof.share(point):.0%}" for point in measurement.points)
        lines += [
            f"The roof is {ceilings}, so {roof.limit(measurement.points[0])} limits it.",
            f"Of the roof: {shares}.",
        ]
    return lines


def _times(measurement: Measurement) -> str:
    baselines = measurement.baselines
    speeds = [f"to {name}" for name in baselines] if len(baselines) > 1 else ["speed"]

    def row(name: str, time: Time | None) -> list[str]:
        if time is None:
            return [name, *"-" * (3 + len(speeds))]
        spread = f"{time.low_ms:.4g} to {time.high_ms:.4g}"
        ratios = [f"{baseline.ms / time.ms:.3f}x" for baseline in baselines.values()]
        return [name, f"{time.ms:.4g}", spread, measurement.rate_text(time), *ratios]

    rows = [row(result.version, result.time) for result in measurement.results]
    rows += [row(name, time) for name, time in baselines.items()]
    absent = [name for name in measurement.other_baselines if name not in baselines]
    return "\n".join([
        _table(["version", "median ms", "middle 80%", measurement.unit, *speeds], rows),
        f"A plain copy reaches {measurement.copy_gb_per_s:,.0f} GB/s. {measurement.rounds} rounds.",
        *(f"{name} ran as: {path}." for name, path in measurement.baseline_paths.items()),
        *(f"{name} does not run on this device." for name in absent),
    ])  # fmt: skip


def _suite(measurement: Measurement) -> list[str]:
    """Each shape of the last rung, and then what the shapes add up to for every rung."""
    runs = measurement.suite
    notes = [f"{r.version}, {label}: {r.note}" for label, run in runs.items() for r in run.results if r.note]
    if not (every := scores(measurement)):
        return notes
    last = last_scores(measurement)
    shapes = [
        [
            label,
            run.sizes_text,
            next((f"{r.time.ms:.4g}" for r in run.results if r.version == last[0].version and r.time), "-"),
            *(f"{score.speeds[label]:.2f}x" if label in score.speeds else "-" for score in last),
        ]
        for label, run in runs.items()
    ]
    totals = [[s.version, s.baseline, f"{s.mean:.2f}x", f"{s.worst:.2f}x", s.worst_shape] for s in every]
    if any(score.baseline == COPY for score in every):
        notes.append(f"Shapes over {LARGE_BYTES // 10**6} MB are also compared with a copy of as many bytes.")
    return [
        f"\n{last[0].version}, on a suite of {len(runs)} shapes",
        _table(["shape", " x ".join(measurement.shape), "median ms", *(f"to {s.baseline}" for s in last)], shapes),
        "",
        _table(["version", "against", "geometric mean", "worst", "worst shape"], totals),
        *notes,
    ]


def _counts(measurement: Measurement) -> str:
    names = list(next((result.counts for result in measurement.results if result.counts), {}))
    rows = [
        [r.version, "right" if r.correct else "WRONG", *(f"{r.counts.get(name, 0):,}" for name in names)]
        for r in measurement.results
    ]
    return _table(["version", "output", *(name.replace("_", " ") for name in names)], rows)


def _executed(measurement: Measurement) -> str:
    rows = [
        [r.version, *(f"{r.executed[name]:,}" if r.executed else "-" for name in EXECUTED)] for r in measurement.results
    ]
    return _table(["version", "executed instructions", "global transactions"], rows)
