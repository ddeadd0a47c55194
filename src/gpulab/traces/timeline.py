"""A recording's timeline: a row for the host, one for copies and one for the kernels of each stream."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gpulab.errors import GpulabError
from gpulab.traces.names import clipped
from gpulab.traces.recording import Recording

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, as in the lessons' other pictures, and a dark red for a fifth kernel.
_KERNEL_COLOURS = ("#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#882255")
_OTHER_KERNELS = "#222222"
_COPY_COLOURS = {"host to device": "#E69F00", "device to host": "#D55E00"}
_OTHER_COPIES = "#F0E442"
_HOST_COLOURS = {"launch": "#444444", "wait or copy": "#BBBBBB", "allocate or free": "#8C6D31", "other call": "#E0E0E0"}
_COLUMNS = 1600
_MOST_ROWS = 8


def timeline(
    *recordings: Recording,
    titles: tuple[str, ...] = (),
    window_ms: tuple[float, float] | None = None,
    colours_from: Iterable[Recording] = (),
) -> "Figure":
    """One panel for each recording, on one scale. Time starts at each one's first kernel or copy.

    The kernels that take the most time get a colour each. Give several figures the same `colours_from`, the recordings
    in which that time is counted, and a kernel has one colour in all of them.
    """
    from matplotlib.patches import Patch

    from gpulab.language.figures import blank_figure

    panels = [_rows(recording) for recording in recordings]
    extents = [_extent(recording) for recording in recordings]
    left, right = window_ms or (0, max(end - start for start, end in extents) / 1e6 or 1e-6)
    if not left < right:
        raise GpulabError("The timeline's window must end after it starts.")
    colours = _colours(tuple(colours_from) or recordings)
    heights = [0.75 + 0.36 * len(rows) for rows in panels]
    figure = blank_figure(9, sum(heights) + 1.2)
    all_axes = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    shown: dict[str, str] = {}
    for number, (axes, rows, recording) in enumerate(zip(all_axes, panels, recordings, strict=True)):
        for row, events in enumerate(rows.values()):
            kinds = events["kind"].where(events["kind"].isin(list(colours)), "other kernels")
            for kind, group in events.groupby(kinds):
                if bars := _bars(group, extents[number][0], left, right):
                    shown[kind] = colours.get(kind, _OTHER_KERNELS)
                    axes.broken_barh(bars, (row - 0.38, 0.76), facecolors=shown[kind], linewidth=0)
        axes.set_yticks(range(len(rows)), list(rows))
        axes.set(xlim=(left, right), ylim=(len(rows) - 0.5, -0.5))
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_title(": ".join([*titles[number : number + 1], recording.label]), fontsize=10, loc="left")
    real = all(recording.gpu_time for recording in recordings)
    all_axes[-1].set_xlabel("ms (white is idle)" if real else "ms on a CPU: this shows the order, and is not GPU time")
    order = [kind for kind in (*colours, "other kernels") if kind in shown]
    handles = [Patch(color=shown[kind], label=clipped(kind, 36)) for kind in order]
    columns = 4 if all(len(kind) <= 22 for kind in order) else 3
    figure.legend(handles=handles, loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
    return figure


def _extent(recording: Recording) -> tuple[int, int]:
    tables = [table for table in (recording.dispatches, recording.copies) if len(table)] or [recording.calls]
    if not len(tables[0]):
        raise GpulabError("This trace has no timestamps to draw. Record with `--kernel-trace`.")
    return min(table["start_ns"].min() for table in tables), max(table["end_ns"].max() for table in tables)


def _colours(recordings: tuple[Recording, ...]) -> dict[str, str]:
    kernels = sorted((k for recording in recordings for k in recording.kernels), key=lambda k: -(k.total_ns or 0))
    named = dict(zip(dict.fromkeys(kernel.name for kernel in kernels), _KERNEL_COLOURS, strict=False))
    return named | _COPY_COLOURS | {"other copies": _OTHER_COPIES} | {f"host: {k}": v for k, v in _HOST_COLOURS.items()}


def _host_kind(name: str) -> str:
    words = {"Launch": "launch", "Synchronize": "wait or copy", "Memcpy": "wait or copy"}
    words |= dict.fromkeys(("Malloc", "Free", "HostAlloc"), "allocate or free")
    return "host: " + next((kind for word, kind in words.items() if word in name), "other call")


def _rows(recording: Recording) -> dict[str, pd.DataFrame]:
    rows, times = {}, ["start_ns", "end_ns"]
    if len(calls := recording.calls):
        kinds = {name: _host_kind(name) for name in calls["name"].unique()}
        rows["host calls"] = calls[times].assign(kind=calls["name"].map(kinds))
    if len(copies := recording.copies):
        named = copies["direction"].isin(list(_COPY_COLOURS))
        rows["copies"] = copies[times].assign(kind=copies["direction"].where(named, "other copies"))
    kernels = recording.dispatches
    keys = [key for key in ("gpu", "stream") if kernels[key].nunique() > 1]
    if keys and kernels.groupby(keys, dropna=False).ngroups > _MOST_ROWS:
        keys = [key for key in keys if key == "gpu"]
    for values, group in kernels.groupby(keys, dropna=False) if keys else [((), kernels)]:
        place = [f"{key} {value}" for key, value in zip(keys, values, strict=True)]
        rows[", ".join(["kernels", *place])] = group[times].assign(kind=group["name"])
    return rows


def _bars(events: pd.DataFrame, origin: int, left: float, right: float) -> list[Any]:
    """Bars that would touch on the screen are drawn as one, and none is too thin to see."""
    starts, ends = ((events[column].to_numpy() - origin) / 1e6 for column in ("start_ns", "end_ns"))
    inside = (ends >= left) & (starts <= right)
    if not inside.any():
        return []
    starts = starts[inside]
    ends = np.maximum.accumulate(np.maximum(ends[inside], starts + 2 * (right - left) / _COLUMNS))
    first = np.flatnonzero(np.r_[True, starts[1:] > ends[:-1]])
    last = np.r_[first[1:] - 1, len(starts) - 1]
    return list(zip(starts[first], ends[last] - starts[first], strict=True))
