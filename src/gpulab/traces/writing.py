"""Writes a recording in rocprofv3's CSV layout, beside a label that says where it really came from."""

import csv
import json
from pathlib import Path

import pandas as pd

from gpulab.files import write_whole
from gpulab.traces.recording import Recording

LABEL_FORMAT = 1
LABEL_SUFFIX = "_source.json"
_HOST = "Agent 0"


def write_csv(recording: Recording, folder: str | Path, name: str = "trace") -> Path:
    """Write NAME_kernel_trace.csv and its fellows, as ROCm 7 lays them out. What was not recorded is left empty."""
    folder = Path(folder)
    tables = {
        "kernel_trace": _kernel_trace(recording.dispatches),
        "kernel_stats": _kernel_stats(recording.dispatches),
        "memory_copy_trace": _copy_trace(recording.copies),
        "hip_api_trace": _api_trace(recording.calls),
    }
    for ending, table in tables.items():
        path = folder / f"{name}_{ending}.csv"
        if len(table):
            write_whole(path, table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"))
        else:
            path.unlink(missing_ok=True)
    label = {"source": recording.source, "device": recording.device, "gpu_time": recording.gpu_time}
    write_whole(folder / f"{name}{LABEL_SUFFIX}", json.dumps({"format": LABEL_FORMAT, **label}, indent=1) + "\n")
    return folder


def _times(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {"Correlation_Id": rows["correlation"], "Start_Timestamp": rows["start_ns"], "End_Timestamp": rows["end_ns"]}


def _kernel_trace(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Kind": "KERNEL_DISPATCH",
            "Agent_Id": rows["gpu"],
            "Queue_Id": rows["stream"],
            "Stream_Id": rows["stream"],
            "Thread_Id": 0,
            "Dispatch_Id": rows.index + 1,
            "Kernel_Id": pd.factorize(rows["full_name"])[0] + 1,
            "Kernel_Name": rows["full_name"],
            **_times(rows),
            "LDS_Block_Size": rows["lds_bytes"],
            "Scratch_Size": rows["scratch_bytes"],
            "VGPR_Count": rows["vgprs"],
            "Accum_VGPR_Count": 0,
            "SGPR_Count": rows["sgprs"],
            **{f"Workgroup_Size_{axis.upper()}": rows[f"block_{axis}"] for axis in "xyz"},
            **{f"Grid_Size_{axis.upper()}": rows[f"grid_{axis}"] for axis in "xyz"},
        }
    )


def _kernel_stats(rows: pd.DataFrame) -> pd.DataFrame:
    table = rows.groupby("full_name")["duration_ns"].agg(
        Calls="size", TotalDurationNs="sum", AverageNs="mean", MinNs="min", MaxNs="max", StdDev="std"
    )
    table.insert(3, "Percentage", 100 * table["TotalDurationNs"] / table["TotalDurationNs"].sum())
    return table.sort_values("TotalDurationNs", ascending=False).fillna(0).round(2).rename_axis("Name").reset_index()


def _copy_trace(rows: pd.DataFrame) -> pd.DataFrame:
    """The last two columns are ours: rocprofv3's CSV has no size, and does not say which host memory is pinned."""
    return pd.DataFrame(
        {
            "Kind": "MEMORY_COPY",
            "Direction": "MEMORY_COPY_" + rows["direction"].str.upper().str.replace(" ", "_"),
            "Stream_Id": rows["stream"],
            "Source_Agent_Id": rows["gpu"].mask(rows["direction"].str.startswith("host"), _HOST),
            "Destination_Agent_Id": rows["gpu"].mask(rows["direction"].str.endswith("host"), _HOST),
            **_times(rows),
            "Bytes": rows["bytes"],
            "Host_Memory": rows["host_memory"],
        }
    )


def _api_trace(rows: pd.DataFrame) -> pd.DataFrame:
    domain = rows["name"].map(lambda name: "CUDA_API" if name.startswith("cu") else "HIP_RUNTIME_API")
    columns = {"Domain": domain, "Function": rows["name"], "Process_Id": 0, "Thread_Id": rows["thread"]}
    return pd.DataFrame(columns | _times(rows))
