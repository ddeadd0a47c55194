"""The Chrome traces of torch.profiler. They count microseconds, and use CUDA's categories on AMD too."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pandas as pd

from gpulab.traces.frames import BLOCK, GRID, frame, from_rows, joined
from gpulab.traces.recording import Recording

EVENTS = re.compile(r'"traceEvents"\s*:\s*\[')
PIECE = 4 << 20
_BETWEEN_OBJECTS = re.compile(r"\}\s*,\s*(?=\{)")
_COPIES = {"gpu_memcpy", "gpu_memset", "Memcpy", "Memset"}
_CALLS = {"cuda_runtime", "cuda_driver", "Runtime"}
_COMMON = ("start_ns", "duration_ns", "correlation")
_FIELDS = {
    "dispatches": (*_COMMON, "gpu", "stream", "full_name", "lds_bytes", "vgprs", *GRID, *BLOCK),
    "copies": (*_COMMON, "gpu", "stream", "direction", "bytes", "host_memory"),
    "calls": (*_COMMON, "name", "thread"),
}
_UNKNOWN = (None, None, None)
# These take the grid in threads, and the profiler passes it on. Every other launch counts blocks.
_THREAD_GRIDS = ("hipExtModuleLaunchKernel", "hipHccModuleLaunchKernel")


def parse(text: str) -> Any:
    """Numbers with a fraction stay text, since a float would lose a timestamp's last digits."""
    return json.loads(text, parse_float=str, strict=False)


def in_pieces(text: str, file: IO[str]) -> Iterator[Any]:
    """A trace that starts with `text`, as several small ones. Parsed whole, it would take six times its size."""
    opening = EVENTS.search(text)
    assert opening
    head, rest = text[: opening.end()], text[opening.end() :]
    while more := file.read(max(PIECE, len(rest))):
        rest += more
        # What parses up to such a comma is a list of whole events.
        for comma in list(_BETWEEN_OBJECTS.finditer(rest, max(0, len(rest) - PIECE // 32)))[:-4:-1]:
            try:
                events = parse(f"[{rest[: comma.start() + 1]}]")
            except ValueError:
                continue
            yield events
            rest = rest[comma.end() :]
            break
    yield parse(head + rest)


def read(pieces: Iterable[Any]) -> Recording:
    tables: dict[str, list[pd.DataFrame]] = {kind: [] for kind in _FIELDS}
    top: dict[str, Any] = {}
    for piece in pieces:
        top = piece if isinstance(piece, dict) else {"traceEvents": piece}
        for kind, rows in zip(_FIELDS, _rows(top["traceEvents"]), strict=True):
            if rows or not tables[kind]:
                table = from_rows(rows, _FIELDS[kind])
                tables[kind].append(frame(kind, table.assign(end_ns=table["start_ns"] + table["duration_ns"])))
    kernels, copies, calls = (joined(tables.pop(kind)) for kind in _FIELDS)
    for table in (kernels, copies, calls):
        table[["start_ns", "end_ns"]] += top.get("baseTimeNanoseconds", 0)
    in_threads = kernels["correlation"].isin(calls.loc[calls["name"].isin(_THREAD_GRIDS), "correlation"].dropna())
    for grid, block in zip(GRID, BLOCK, strict=True):
        kernels[grid] *= kernels[block].mask(in_threads, 1)
    device = ", ".join(dict.fromkeys(filter(None, map(_device_name, top.get("deviceProperties", [])))))
    return Recording("torch.profiler", device, True, kernels, copies, calls)


def _rows(events: Iterable[Any]) -> tuple[list[Any], ...]:
    kernels, copies, calls = [], [], []
    for event in events:
        category = event.get("cat")
        is_kernel = category in ("kernel", "Kernel")
        if not (is_kernel or category in _CALLS or category in _COPIES) or event.get("ph") != "X":
            continue
        arg, name = event.get("args", {}).get, event["name"]
        common = _nanoseconds(event["ts"]), _nanoseconds(event["dur"]), arg("correlation")
        if category in _CALLS:
            calls.append((*common, name, _number(event.get("tid"))))
            continue
        place = arg("device", event.get("pid")), _number(arg("stream"))
        if is_kernel:
            resources = arg("shared memory"), arg("registers per thread")
            kernels.append((*common, *place, name, *resources, *arg("grid", _UNKNOWN), *arg("block", _UNKNOWN)))
        else:
            memory = next((kind for kind in ("pageable", "pinned") if kind in name.lower()), "")
            copies.append((*common, *place, name, _number(arg("bytes")), memory))
    return kernels, copies, calls


def _nanoseconds(microseconds: Any) -> int:
    whole, _, fraction = str(microseconds).partition(".")
    if len(fraction) == 3 and fraction.isdigit():  # as torch writes it
        return int(whole + fraction)
    if (whole + fraction).isdigit():
        return int(whole + (fraction + "000")[:3])
    return round(float(microseconds) * 1000)


def _number(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**63 else None


def _device_name(properties: Any) -> str:
    units = properties.get("numSms")
    return str(properties.get("name") or (f"an unnamed GPU of {units} compute units" if units else ""))
