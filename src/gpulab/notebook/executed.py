"""The instructions that the simulator's waves executed, by source line and by opcode."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.language.translating import say
from gpulab.notebook.text import show_table
from gpulab.notebook.tracing import Trace, source_text

_SOURCE_WIDTH = 32
# An opcode is of the first kind that has its prefix.
_KINDS = {
    "waits": ("s_wait", "s_barrier"),
    "hints": ("s_delay_alu", "s_clause", "s_nop"),
    "branches": ("s_branch", "s_cbranch"),
    "scalar": ("s_",),
    "vector": ("v_",),
    "LDS": ("ds_",),
    "memory": ("",),
}
_COLUMNS = ("vector", "scalar", "branches", "memory", "LDS", "waits", "hints")


def _opcodes(trace: Trace) -> dict[str, int]:
    if not trace.launch.opcodes:
        raise GpulabError("Only the simulator counts opcodes. Use `%%hip --machine-code`, or machine_code=True.")
    return trace.launch.opcodes


def _by_kind(opcodes: Mapping[str, int]) -> Counter[str]:
    kinds: Counter[str] = Counter()
    for opcode, count in opcodes.items():
        kinds[next(kind for kind, prefixes in _KINDS.items() if opcode.startswith(prefixes))] += count
    return kinds


def show_executed(trace: Trace) -> None:
    """For each source line, how many instructions of each kind all the launch's waves executed."""
    total, by_line = _by_kind(_opcodes(trace)), trace.launch.opcodes_by_line
    columns = [kind for kind in _COLUMNS if total[kind]]
    several_files = len({line.file for line in by_line}) > 1

    def row(place: str, text: str, kinds: Counter[str]) -> list[object]:
        return [place, text, kinds.total(), *(kinds[kind] or "" for kind in columns)]

    rows: list[list[object]] = []
    elsewhere = total.copy()
    for file, lines in groupby(by_line, key=lambda line: line.file):
        if several_files:
            rows.append(["", f"[{Path(file).name}]"])
        for line in lines:
            rows.append(row(str(line.number), source_text(line, _SOURCE_WIDTH), kinds := _by_kind(by_line[line])))
            elsewhere -= kinds
    if elsewhere:
        rows.append(row("", "(no single line)", elsewhere))
    say(trace.title)
    show_table(["line", "", "executed", *columns], [*rows, row("all", "", total)], left=2)


def show_opcodes(traces: Mapping[str, Trace], *prefixes: str, most: int = 12) -> None:
    """A column for each launch, and a row for each of the commonest opcodes that start with one of `prefixes`."""
    columns = [_opcodes(trace) for trace in traces.values()]
    together = sum(map(Counter, columns), Counter[str]())
    chosen = [opcode for opcode, _ in together.most_common() if opcode.startswith(prefixes or "")][:most]
    rows: list[list[object]] = [[opcode, *(column.get(opcode, "") for column in columns)] for opcode in chosen]
    if any(others := [sum(n for opcode, n in column.items() if opcode not in chosen) for column in columns]):
        rows.append(["others", *others])
    say(*dict.fromkeys(trace.title for trace in traces.values()), sep="\n")
    show_table(["opcode", *traces], [*rows, ["all", *(sum(column.values()) for column in columns)]])
