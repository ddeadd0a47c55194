"""A launch's counts, beside the source lines that they come from."""

from pathlib import Path

from gpulab.hip.runtime.launches import Counts
from gpulab.language.translating import say
from gpulab.notebook.text import show_table
from gpulab.notebook.tracing import Trace, source_text

_SOURCE_WIDTH = 52


def _cells(counts: Counts, wave_size: int) -> dict[str, int | str]:
    def share(part: int, whole: int) -> str:
        return f"{part / whole:.0%}" if whole else ""

    return {
        "instructions": counts.instructions,
        "active": share(counts.active_lanes, counts.instructions * wave_size),
        "transactions": counts.global_transactions or "",
        "used": share(counts.global_bytes_used, counts.global_bytes_moved),
        "conflicts": counts.lds_bank_conflicts or "",
        "atomics": counts.atomics or "",
    }


def show_counts(trace: Trace) -> None:
    """For the whole launch. `active` is the share of lanes, and `used` that of the bytes moved."""
    launch, wave_size = trace.launch, trace.arch.wave_size
    total = _cells(launch.counts, wave_size)
    headings = [heading for heading, cell in total.items() if cell != ""]
    lines = {line: counts for line, counts in launch.lines.items() if counts.instructions}
    several_files = len({line.file for line in lines}) > 1
    rows = []
    for line, counts in lines.items():
        place = f"{Path(line.file).name}:{line.number}" if several_files else str(line.number)
        cells = _cells(counts, wave_size)
        rows.append([place, source_text(line, _SOURCE_WIDTH), *(cells[heading] for heading in headings)])
    say(trace.title)
    show_table(["line", "", *headings], [*rows, ["all", "", *(total[heading] for heading in headings)]], left=2)
