"""Reads the log that our own recorders write: a file for each process, and a line for each event."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from gpulab.hip.isa.names import demangle
from gpulab.traces.frames import BLOCK, GRID, frame
from gpulab.traces.recording import Recording

VARIABLE = "GPULAB_EVENTS"  # the folder to write in
_TIMES, _PLACE = ("start_ns", "end_ns"), ("gpu", "stream", "correlation")
# A line is the table's name and then these fields, with tabs between. Those at its end may be missing.
_FIELDS = {
    "dispatches": ("full_name", *_TIMES, *GRID, *BLOCK, "lds_bytes", *_PLACE, "scratch_bytes", "vgprs"),
    "copies": ("direction", *_TIMES, "bytes", "host_memory", *_PLACE),
    "calls": ("name", *_TIMES, "thread", "correlation"),
}


def read_events(folder: Path, source: str, gpu_time: bool) -> Recording | None:
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for file in folder.glob("*.events"):
        for line in file.read_text(errors="replace").split("\n")[:-1]:
            kind, name, *values = line.split("\t")
            numbers = [int(value) if value.isdigit() else value for value in values]
            row: dict[str, Any] = dict(zip(_FIELDS[kind], [name, *numbers], strict=False))
            rows[kind].append(row | {"gpu": f"Agent {row.get('gpu', 0) + 1}"})
    if not rows["dispatches"]:
        return None
    names = {name: demangle(name) for name in {row["full_name"] for row in rows["dispatches"]}}
    for row in rows["dispatches"]:
        row["full_name"] = names[row["full_name"]]
    # The clock starts with the first event, so that the timestamps stay short enough to read.
    origin = min(row["start_ns"] for table in rows.values() for row in table)
    for row in (row for table in rows.values() for row in table):
        row["start_ns"] -= origin
        row["end_ns"] -= origin
    return Recording(source, "", gpu_time, **{kind: frame(kind, table) for kind, table in rows.items()})
