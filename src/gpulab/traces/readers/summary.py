"""The table that `rocprofv3 --summary` prints, saved from a terminal."""

import re

from gpulab.traces.frames import frame
from gpulab.traces.recording import Recording

MARK = "ROCPROFV3 SUMMARY"
_ROW = re.compile(r"\s*\|(.+)\|\s*([A-Z_]+)\s*\|\s*(\d+)\s*\|\s*(\d+)\s*\|[^|]*\|\s*([\d.e+-]+)\s*\|")


def _rows(text: str) -> list[tuple[str, ...]]:
    return [match.groups() for line in text.splitlines() if (match := _ROW.match(line))]


def read(text: str) -> Recording:
    kernels, others = {}, {}  # by name, since --summary-per-domain prints a row twice
    for name, domain, calls, total, _ in _rows(text):
        numbers = {"calls": int(calls), "total_ns": int(total)}
        if domain == "KERNEL_DISPATCH":
            kernels[name.strip()] = {"full_name": name.strip(), **numbers}
        else:
            others[name.strip()] = {"name": name.strip(), **numbers}
    share = sum(float(row[-1]) for row in _rows(text.rpartition(MARK)[2]))
    cut = f"This summary is truncated: the rows of its last table add up to {share:.3f}% of the time, not 100%."
    return Recording(
        "rocprofv3's summary",
        kernel_totals=frame("kernel_totals", list(kernels.values())),
        other_totals=frame("other_totals", list(others.values())),
        notes=(cut,) if share < 99.9995 else (),
    )
