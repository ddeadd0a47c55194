"""The Chrome traces of torch.profiler. They count microseconds, and use CUDA's categories on AMD too."""

from typing import Any

from gpulab.traces.frames import BLOCK, GRID, frame
from gpulab.traces.recording import Recording

# These take the grid in threads, and the profiler passes it on. Every other launch counts blocks.
_THREAD_GRIDS = ("hipExtModuleLaunchKernel", "hipHccModuleLaunchKernel")


def _nanoseconds(microseconds: Any) -> int:
    """Exact for the text of a JSON number, of which a float would lose the last digits."""
    whole, _, fraction = str(microseconds).partition(".")
    if whole.isdigit() and (fraction.isdigit() or not fraction):
        return int(whole + fraction[:3].ljust(3, "0"))
    return round(float(microseconds) * 1000)


def _number(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**63 else None


def read(data: Any) -> Recording:
    top = data if isinstance(data, dict) else {"traceEvents": data}
    base = top.get("baseTimeNanoseconds", 0)
    kernels, copies, calls = [], [], []
    for event in top["traceEvents"]:
        category = str(event.get("cat")).lower()
        if event.get("ph") != "X" or category not in _CATEGORIES:
            continue
        args, start = event.get("args", {}), base + _nanoseconds(event["ts"])
        row = {"start_ns": start, "end_ns": start + _nanoseconds(event["dur"]), "correlation": args.get("correlation")}
        place = {"gpu": str(args.get("device", event.get("pid"))), "stream": _number(args.get("stream"))}
        if category == "kernel":
            row |= {"lds_bytes": args.get("shared memory"), "vgprs": args.get("registers per thread")}
            row |= dict(zip(GRID, args.get("grid", ()), strict=False))
            row |= dict(zip(BLOCK, args.get("block", ()), strict=False))
            kernels.append({**row, **place, "full_name": event["name"]})
        elif "mem" in category:
            memory = next((kind for kind in ("pageable", "pinned") if kind in event["name"].lower()), "")
            row |= {"direction": event["name"], "bytes": _number(args.get("bytes")), "host_memory": memory}
            copies.append(row | place)
        else:
            calls.append({**row, "name": event["name"], "thread": _number(event.get("tid"))})

    in_threads = {call["correlation"] for call in calls if call["name"] in _THREAD_GRIDS}
    for kernel in kernels:
        for grid, block in zip(GRID, BLOCK, strict=True):
            if grid in kernel and kernel["correlation"] not in in_threads:
                kernel[grid] *= kernel.get(block, 1)
    device = ", ".join(dict.fromkeys(filter(None, map(_device_name, top.get("deviceProperties", [])))))
    tables = frame("dispatches", kernels), frame("copies", copies), frame("calls", calls)
    return Recording("torch.profiler", device, True, *tables)


_CATEGORIES = {"kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset", "cuda_runtime", "cuda_driver", "runtime"}


def _device_name(properties: Any) -> str:
    units = properties.get("numSms")
    return str(properties.get("name") or (f"an unnamed GPU of {units} compute units" if units else ""))
