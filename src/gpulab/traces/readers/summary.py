"""The table that `rocprofv3 --summary` prints, saved from a terminal."""

import re

from gpulab.traces.frames import frame
from gpulab.traces.recording import Recording

MARK = "ROCPROFV3 SUMMARY"
_ROW = re.compile(r"\s*\|(.+)\|\s*([A-Z_]+)\s*\|\s*(\d+)\s*\|\s*(\d+)\s*\|")


def read(text: str) -> Recording:
    rows = [match.groups() for line in text.splitlines() if (match := _ROW.match(line))]
    kernels, others = {}, {}  # by name, since --summary-per-domain prints a row twice
    for name, domain, calls, total in rows:
        numbers = {"calls": int(calls), "total_ns": int(total)}
        if domain == "KERNEL_DISPATCH":
            kernels[name.strip()] = {"full_name": name.strip(), **numbers}
        else:
            others[name.strip()] = {"name": name.strip(), **numbers}
    return Recording(
        "rocprofv3's summary",
        kernel_totals=frame("kernel_totals", list(kernels.values())),
        other_totals=frame("other_totals", list(others.values())),
    )
