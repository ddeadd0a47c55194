"""A port's result, and its wording."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from gpulab.files import shorten
from gpulab.hip.diagnostics import quote_line
from gpulab.porting.leftovers import Leftover
from gpulab.porting.trials import Comparison, Compilation
from gpulab.wrapping import wrapped

_MOST_DIFFERENCES = 4


@dataclass(frozen=True, repr=False)
class Port:
    source: Path
    output: Path  # the source itself, if that was HIP already
    hipify: str
    headers: Mapping[Path, Path]  # each local header, and its HIP version
    kept: tuple[Path, ...]  # copies of the files that were replaced
    added_lines: int  # at the top of the output
    leftovers: tuple[Leftover, ...]
    in_other_builds: int  # leftovers in branches that other flags would choose
    compiled: tuple[Compilation, ...]
    comparison: Comparison

    @property
    def ok(self) -> bool:
        failed = any(each.ok is False for each in self.compiled) or not all(run.ok for run in self.comparison.runs)
        return not (self.leftovers or failed or self.comparison.differences)

    def to_json(self) -> dict[str, Any]:
        return {
            "source": str(self.source),
            "output": str(self.output),
            "hipify": self.hipify,
            "headers": list(map(str, self.headers.values())),
            "kept": list(map(str, self.kept)),
            "added_lines": self.added_lines,
            "leftovers": [{**asdict(each), "file": str(each.file)} for each in self.leftovers],
            "in_other_builds": self.in_other_builds,
            "compiled": list(map(asdict, self.compiled)),
            "runs": [run.to_json() for run in self.comparison.runs],
            "differences": list(self.comparison.differences),
            "not_compared": self.comparison.skipped or None,
        }

    def __repr__(self) -> str:
        parts = (_written(self), _leftovers(self), _compiled(self), _compared(self.comparison))
        return "\n\n".join("\n".join(part) for part in parts)


def _written(port: Port) -> Iterator[str]:
    if port.output == port.source:
        yield f"{shorten(port.source)} is HIP already, so it is only checked."
        return
    tool = "torch's HIPify" if port.hipify == "torch" else port.hipify
    yield f"Wrote {', '.join(map(shorten, [port.output, *port.headers.values()]))}, renamed by {tool}."
    if port.added_lines:
        yield f"It begins with an added #include, so its lines are 1 further down than those of {port.source.name}."
    yield from (f"The file that it replaced is kept as {shorten(kept)}." for kept in port.kept)


def _leftovers(port: Port) -> Iterator[str]:
    count = len(port.leftovers)
    yield f"{count} leftover{'s' * (count > 1)} to mend by hand:" if count else "No leftovers."
    for (kind, message), group in groupby(port.leftovers, lambda each: (each.kind, each.message)):
        yield ""
        for each in group:
            yield f"{shorten(each.file)}:{each.line}: {kind}"
            yield from quote_line(each.file, each.line)
        yield _wrapped(message)
    if port.in_other_builds:
        yield f"Branches that this build leaves out hold {port.in_other_builds} more. To check one, add --flag=-DNAME."


def _wrapped(text: str) -> str:
    return wrapped(text, 116, "  ", "  ")


def _compiled(port: Port) -> Iterator[str]:
    for (ok, detail), group in groupby(port.compiled, lambda each: (each.ok, each.detail)):
        archs = " and ".join(each.arch for each in group)
        if ok is None:
            yield f"Not compiled for {archs}: {detail}"
        elif ok:
            yield f"Compiles for {archs}, with {detail}."
        else:
            yield f"Does not compile for {archs}:"
            for line in detail.splitlines():
                place, colon, message = line.partition(": ")  # a long path must not split a short message
                yield f"  {line}" if line.startswith(" ") else f"  {place}{colon}{_wrapped(message).lstrip()}"


def _compared(comparison: Comparison) -> Iterator[str]:
    archs = " and of ".join(run.target.arch for run in comparison.runs)
    if comparison.skipped:
        yield f"Not {'compared' if comparison.runs else 'run'} at the two wave sizes: {comparison.skipped}"
    elif comparison.differences:
        yield f"The result depends on the wave size, on the CPU emulator of {archs}:"
        yield from (textwrap.indent(each, "  ") for each in comparison.differences[:_MOST_DIFFERENCES])
        if more := len(comparison.differences[_MOST_DIFFERENCES:]):
            yield f"  ... and {more} more."
    else:
        yield f"The same output at 32 and 64 lanes, on the CPU emulator of {archs}."
        if comparison.left_out:
            yield f"Times and other numbers that change in every run were left out, as in: {comparison.left_out}"
        if not any(run.stdout or run.stderr for run in comparison.runs):
            yield "But it prints nothing, so only its exit status and findings were compared."
    for run in comparison.runs:
        if not run.ok:
            yield from run.remarks()
