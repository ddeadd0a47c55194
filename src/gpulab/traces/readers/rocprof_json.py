"""rocprofv3's JSON. Its records name kernels, operations and counters by number."""

import re
from collections import defaultdict
from operator import attrgetter
from typing import IO, Any

import msgspec
import numpy as np
import pandas as pd

from gpulab.traces.frames import TO_HOST, direction, frame, joined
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
_DISPATCH_FIELDS = {
    "start_ns": "start_timestamp",
    "end_ns": "end_timestamp",
    "correlation": "correlation_id.internal",
    "agent_id": "dispatch_info.agent_id.handle",
    "kernel_id": "dispatch_info.kernel_id",
    "dispatch": "dispatch_info.dispatch_id",
    "lds_bytes": "dispatch_info.group_segment_size",
    "scratch_bytes": "dispatch_info.private_segment_size",
    **{f"grid_{axis}": f"dispatch_info.grid_size.{axis}" for axis in "xyz"},
    **{f"block_{axis}": f"dispatch_info.workgroup_size.{axis}" for axis in "xyz"},
}


def _numbers(records: list[Any]) -> pd.DataFrame:
    """The dispatches, with their kernels and GPUs still as numbers."""
    columns = {
        name: np.fromiter(map(attrgetter(field), records), "int64", len(records))
        for name, field in _DISPATCH_FIELDS.items()
    }
    streams = pd.array([record.stream_id and record.stream_id.handle for record in records], dtype="Int64")
    return pd.DataFrame({**columns, "stream": streams})


def read(start: str, file: IO[str]) -> Recording:
    """A file that begins with `start` and goes on in `file`."""
    early: list[pd.DataFrame] = []  # of the first process that has any
    data = parse_in_pieces(start, file, _DISPATCHES, _DISPATCH, lambda records: early.append(_numbers(records)))
    tables: dict[str, list[Any]] = defaultdict(list)
    dispatches, devices = [], []
    for process in data[KEY]:
        if traced := process["buffer_records"].get("kernel_dispatch"):
            early.append(_numbers(msgspec.convert(traced, list[_DISPATCH])))  # type: ignore[valid-type]
            numbers = pd.concat(early, ignore_index=True)
            early.clear()
            dispatches.append(frame("dispatches", _named(numbers, process)))
        _add_process(process, tables)
        devices += [agent.get("product_name") or agent["name"] for agent in process["agents"] if agent["type"] == _GPU]
    frames = {kind: frame(kind, rows) for kind, rows in tables.items()}
    frames["dispatches"] = joined([*dispatches, frame("dispatches", tables["dispatches"])])
    return Recording("rocprofv3 JSON", ", ".join(dict.fromkeys(devices)), **frames)


def _agents(process: Any) -> dict[int, str]:
    return {agent["id"]["handle"]: f"Agent {agent.get('logical_node_id')}" for agent in process["agents"]}


def _kernel(symbols: dict[int, Any], number: int) -> dict[str, Any]:
    symbol = symbols.get(number, {})
    name = symbol.get("formatted_kernel_name") or symbol.get("kernel_name") or f"kernel {number}"
    return {"full_name": name, "vgprs": symbol.get("arch_vgpr_count"), "sgprs": symbol.get("sgpr_count")}


def _named(numbers: pd.DataFrame, process: Any) -> pd.DataFrame:
    symbols = {symbol["kernel_id"]: symbol for symbol in process["kernel_symbols"]}
    codes, used = pd.factorize(numbers.pop("kernel_id"))
    kernels = pd.DataFrame([_kernel(symbols, int(number)) for number in used]).astype({"full_name": "category"})
    gpus = numbers.pop("agent_id").astype("category").map(_agents(process))
    return numbers.assign(gpu=gpus, **{name: kernels[name].array[codes] for name in kernels})


def _add_process(process: Any, tables: dict[str, list[dict[str, Any]]]) -> None:
    """Copies, calls and counters, and the dispatches of a run that collected only counters."""
    symbols = {symbol["kernel_id"]: symbol for symbol in process["kernel_symbols"]}
    agents = _agents(process)
    records = process["buffer_records"]

    def common(record: Any) -> dict[str, Any]:
        return {
            "start_ns": record["start_timestamp"],
            "end_ns": record["end_timestamp"],
            "correlation": record["correlation_id"]["internal"],
            "stream": record.get("stream_id", {}).get("handle"),
        }

    def operation(record: Any) -> str:
        return str(process["strings"]["buffer_records"][record["kind"]]["operations"][record["operation"]])

    def launch(info: Any) -> dict[str, Any]:
        return {
            **_kernel(symbols, info["kernel_id"]),
            "gpu": agents.get(info["agent_id"]["handle"]),
            "dispatch": info["dispatch_id"],
            **{f"grid_{axis}": size for axis, size in info["grid_size"].items()},
            **{f"block_{axis}": size for axis, size in info["workgroup_size"].items()},
            "lds_bytes": info["group_segment_size"],
            "scratch_bytes": info["private_segment_size"],
        }

    traced = records.get("kernel_dispatch", [])
    for record in records.get("memory_copy", []):
        agent = record["src_agent_id" if direction(operation(record)) == TO_HOST else "dst_agent_id"]["handle"]
        copy = {"direction": operation(record), "gpu": agents.get(agent), "bytes": record.get("bytes")}
        tables["copies"].append(common(record) | copy)
    for record in records.get("hip_api", []):
        tables["calls"].append(common(record) | {"name": operation(record), "thread": record["thread_id"]})

    names = {counter["id"]["handle"]: counter["name"] for counter in process.get("counters", [])}
    for record in process.get("callback_records", {}).get("counter_collection", []):
        dispatch = record["dispatch_data"]
        row = launch(dispatch["dispatch_info"])
        if not traced and dispatch.get("end_timestamp"):
            tables["dispatches"].append(common(dispatch) | row)
        sums: dict[str, float] = defaultdict(float)  # there is a record for each instance of the counter
        for item in record["records"]:
            sums[names[item["counter_id"]["handle"]]] += float(item["value"])
        tables["counters"] += [row | {"counter": name, "value": value} for name, value in sums.items()]
