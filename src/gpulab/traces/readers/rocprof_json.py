"""rocprofv3's JSON. Its records name kernels, operations and counters by number."""

from collections import defaultdict
from typing import Any

from gpulab.traces.frames import TO_HOST, direction, frame
from gpulab.traces.recording import Recording

KEY = "rocprofiler-sdk-tool"
_GPU = 2


def read(data: Any) -> Recording:
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
    devices: dict[str, int] = {}
    for process in data[KEY]:
        _add_process(process, tables)
        devices |= {
            agent.get("product_name") or agent["name"]: 0 for agent in process["agents"] if agent["type"] == _GPU
        }
    return Recording("rocprofv3 JSON", ", ".join(devices), **{kind: frame(kind, rows) for kind, rows in tables.items()})


def _add_process(process: Any, tables: dict[str, list[dict[str, Any]]]) -> None:
    symbols = {symbol["kernel_id"]: symbol for symbol in process["kernel_symbols"]}
    agents = {agent["id"]["handle"]: f"Agent {agent.get('logical_node_id')}" for agent in process["agents"]}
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
        symbol = symbols.get(info["kernel_id"], {})
        return {
            "full_name": symbol.get("formatted_kernel_name")
            or symbol.get("kernel_name")
            or f"kernel {info['kernel_id']}",
            "gpu": agents.get(info["agent_id"]["handle"]),
            "dispatch": info["dispatch_id"],
            **{f"grid_{axis}": size for axis, size in info["grid_size"].items()},
            **{f"block_{axis}": size for axis, size in info["workgroup_size"].items()},
            "lds_bytes": info["group_segment_size"],
            "scratch_bytes": info["private_segment_size"],
            "vgprs": symbol.get("arch_vgpr_count"),
            "sgprs": symbol.get("sgpr_count"),
        }

    traced = records.get("kernel_dispatch", [])
    tables["dispatches"] += [common(record) | launch(record["dispatch_info"]) for record in traced]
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
