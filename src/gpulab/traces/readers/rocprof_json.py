"""rocprofv3's JSON. Its records name kernels, operations and counters by number."""

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import IO, Any

import msgspec
import pandas as pd

from gpulab.traces.frames import BLOCK, GRID, TO_HOST, direction, frame, joined
from gpulab.traces.readers.columns import Columns
from gpulab.traces.readers.json_pieces import parse_in_pieces
from gpulab.traces.recording import Recording

KEY = "rocprofiler-sdk-tool"
_GPU = 2
_DISPATCHES = re.compile(r'"kernel_dispatch"\s*:\s*\[(?=\s*\{)')


def _struct(**fields: Any) -> Any:
    return msgspec.defstruct("Record", list(fields.items()), gc=False)


_HANDLE, _SIZE = _struct(handle=int), _struct(x=int, y=int, z=int)
_SIZES = {"workgroup_size": _SIZE, "grid_size": _SIZE, "group_segment_size": int, "private_segment_size": int}
_DISPATCH = msgspec.defstruct(
    "Dispatch",
    [
        ("start_timestamp", int),
        ("end_timestamp", int),
        ("correlation_id", _struct(internal=int)),
        ("dispatch_info", _struct(agent_id=_HANDLE, kernel_id=int, dispatch_id=int, **_SIZES)),
        ("stream_id", _HANDLE | None, None),
    ],
    gc=False,
)
_UNTIMED = {"start_timestamp": 0, "end_timestamp": 0}  # as counter records were before ROCm 6.3


def _columns(records: list[Any]) -> dict[str, Sequence[Any]]:
    """Of dispatches, with their kernels and GPUs still as numbers."""
    launches = [record.dispatch_info for record in records]
    columns: dict[str, Sequence[Any]] = {
        "start_ns": [record.start_timestamp for record in records],
        "end_ns": [record.end_timestamp for record in records],
        "correlation": [record.correlation_id.internal for record in records],
        "stream": [record.stream_id and record.stream_id.handle for record in records],
        "agent_id": [launch.agent_id.handle for launch in launches],
        "kernel_id": [launch.kernel_id for launch in launches],
        "dispatch": [launch.dispatch_id for launch in launches],
        "lds_bytes": [launch.group_segment_size for launch in launches],
        "scratch_bytes": [launch.private_segment_size for launch in launches],
    }
    for (x, y, z), field in ((GRID, "grid_size"), (BLOCK, "workgroup_size")):
        sizes = list(map(attrgetter(field), launches))
        columns |= {x: [size.x for size in sizes], y: [size.y for size in sizes], z: [size.z for size in sizes]}
    return columns


def read(start: str, file: IO[str]) -> Recording:
    """A file that begins with `start` and goes on in `file`."""
    data, found = parse_in_pieces(
        start, file, _DISPATCHES, _DISPATCH, lambda records, into: into["dispatches"].add(_columns(records))
    )
    early = found["dispatches"]  # of the first process that has any
    tables = {kind: [frame(kind)] for kind in ("dispatches", "copies", "calls", "counters")}
    devices = []
    for process in data[KEY]:
        if traced := process["buffer_records"].get("kernel_dispatch"):
            tables["dispatches"].append(frame("dispatches", _dispatches(traced, process, early)))
        if counted := process.get("callback_records", {}).get("counter_collection"):
            launches = _dispatches([_UNTIMED | record["dispatch_data"] for record in counted], process, Columns())
            tables["counters"].append(frame("counters", _counters(counted, launches, process)))
            if not traced:
                tables["dispatches"].append(frame("dispatches", launches[launches["end_ns"] > 0]))
        for kind, rows in _copies_and_calls(process).items():
            tables[kind].append(frame(kind, rows))
        devices += [agent.get("product_name") or agent["name"] for agent in process["agents"] if agent["type"] == _GPU]
    frames = {kind: joined(found) for kind, found in tables.items()}
    return Recording("rocprofv3 JSON", ", ".join(dict.fromkeys(devices)), **frames)


def _agents(process: Any) -> dict[int, str]:
    return {agent["id"]["handle"]: f"Agent {agent.get('logical_node_id')}" for agent in process["agents"]}


def _kernel(symbols: dict[int, Any], number: int) -> dict[str, Any]:
    symbol = symbols.get(number, {})
    name = symbol.get("formatted_kernel_name") or symbol.get("kernel_name") or f"kernel {number}"
    return {"full_name": name, "vgprs": symbol.get("arch_vgpr_count"), "sgprs": symbol.get("sgpr_count")}


def _dispatches(records: list[Any], process: Any, earlier: Columns) -> pd.DataFrame:
    earlier.add(_columns(msgspec.convert(records, list[_DISPATCH])))  # type: ignore[valid-type]
    table = earlier.table()
    symbols = {symbol["kernel_id"]: symbol for symbol in process["kernel_symbols"]}
    codes, used = pd.factorize(table.pop("kernel_id"))
    kernels = pd.DataFrame([_kernel(symbols, int(number)) for number in used]).astype({"full_name": "category"})
    table["gpu"] = table.pop("agent_id").astype("category").map(_agents(process))
    for name in kernels:
        table[name] = kernels[name].array[codes]
    return table


def _counters(records: list[Any], launches: pd.DataFrame, process: Any) -> list[dict[str, Any]]:
    names = {counter["id"]["handle"]: counter["name"] for counter in process.get("counters", [])}
    rows = []
    for record, kernel, dispatch in zip(records, launches["full_name"], launches["dispatch"], strict=True):
        sums: dict[str, float] = defaultdict(float)  # there is an item for each instance of the counter
        for item in record["records"]:
            sums[names[item["counter_id"]["handle"]]] += float(item["value"])
        rows += [{"full_name": kernel, "dispatch": dispatch, "counter": name, "value": sums[name]} for name in sums]
    return rows


def _copies_and_calls(process: Any) -> dict[str, list[dict[str, Any]]]:
    agents, records = _agents(process), process["buffer_records"]

    def common(record: Any) -> dict[str, Any]:
        return {
            "start_ns": record["start_timestamp"],
            "end_ns": record["end_timestamp"],
            "correlation": record["correlation_id"]["internal"],
            "stream": record.get("stream_id", {}).get("handle"),
        }

    def operation(record: Any) -> str:
        return str(process["strings"]["buffer_records"][record["kind"]]["operations"][record["operation"]])

    copies = []
    for record in records.get("memory_copy", []):
        agent = record["src_agent_id" if direction(operation(record)) == TO_HOST else "dst_agent_id"]["handle"]
        copy = {"direction": operation(record), "gpu": agents.get(agent), "bytes": record.get("bytes")}
        copies.append(common(record) | copy)
    calls = [
        common(record) | {"name": operation(record), "thread": record["thread_id"]}
        for record in records.get("hip_api", [])
    ]
    return {"copies": copies, "calls": calls}
