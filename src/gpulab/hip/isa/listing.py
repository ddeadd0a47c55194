"""A file's machine code, and how it is shown."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from gpulab.errors import GpulabError, unknown
from gpulab.files import read_text
from gpulab.hip.isa.assembly import Kernel
from gpulab.language.translating import label
from gpulab.machine.architectures import ARCHITECTURES
from gpulab.tables import table

_SOURCE_WIDTH = 54
_HINTS = {"s_delay_alu"}  # RDNA's scheduling hints: a fifth of the lines, and they compute nothing


@dataclass(frozen=True)
class MachineCode:
    source: Path
    arch: str
    compiler: str
    kernels: tuple[Kernel, ...]
    assembly: str = field(repr=False)  # as the compiler wrote it

    def matching(self, name: str) -> tuple[Kernel, ...]:
        """By full name or symbol, or else by the bare name, which takes every instance of a template."""
        wanted = "".join(name.split())
        exact = [k for k in self.kernels if wanted in ("".join(k.name.split()), k.symbol)]
        bare = [k for k in self.kernels if f"::{k.name.partition('<')[0]}".endswith(f"::{wanted}")]
        if not exact and not bare:
            self.require_kernels()
            raise unknown("kernel", name, [kernel.name for kernel in self.kernels])
        return tuple(exact or bare)

    def kernel(self, name: str | None = None) -> Kernel:
        """The one kernel of that name, or the file's only one."""
        self.require_kernels()
        found = self.kernels if name is None else self.matching(name)
        if len(found) > 1:
            raise GpulabError(f"Name one of the kernels in {self.source.name}: {', '.join(k.name for k in found)}.")
        return found[0]

    def require_kernels(self) -> None:
        if not self.kernels:
            raise GpulabError(
                f"{self.source.name} has no __global__ function. A template has no code until something launches it."
            )

    def summary(self) -> str:
        headings = ["kernel", "VGPRs", "SGPRs", "LDS bytes", "scratch bytes", "waves per SIMD", "limited by"]
        slots = f" of {ARCHITECTURES[self.arch].waves_per_simd}" if self.arch in ARCHITECTURES else ""
        rows = [
            [
                *(k.name, k.vgprs, k.sgprs, f"{k.lds_bytes:,}", f"{k.scratch_bytes:,}", f"{k.waves_per_simd}{slots}"),
                label({"wave slots": "nothing", None: "?"}.get(k.limiter, k.limiter)),
            ]
            for k in self.kernels
        ]
        title = f"{self.source.name}, compiled for {self.arch} by {self.compiler}. Nothing was run."
        return "\n".join([title, table(headings, rows), *(remark for k in self.kernels for remark in _remarks(k))])

    def listing(self, kernel: Kernel) -> str:
        """Source on the left and instructions on the right, in the order of the machine code."""
        rows = [kernel.signature]
        shown = [instruction for instruction in kernel.instructions if instruction.opcode not in _HINTS]
        texts = {file: read_text(file).split("\n") for file in {i.file for i in shown} if file}
        for (file, line), group in groupby(shown, lambda i: (i.file, i.line)):
            code = [i.text if i.text.endswith(":") else f"  {i.text}" for i in group]
            source = "".join(texts[file][line - 1 : line]).strip() if file and line else ""
            if file and file != self.source:
                source = f"({file.name}) {source}"
            rows += _side_by_side(line, source, code)
        return "\n".join(rows)

    def __str__(self) -> str:
        return "\n\n".join([self.summary(), *map(self.listing, self.kernels)])

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def to_json(self) -> dict[str, Any]:
        kernels = [kernel.to_json() for kernel in self.kernels]
        return {"file": str(self.source), "arch": self.arch, "compiler": self.compiler, "kernels": kernels}


def _side_by_side(line: int | None, source: str, code: Sequence[str]) -> Iterator[str]:
    left = textwrap.wrap(source, _SOURCE_WIDTH, max_lines=len(code), placeholder=" ...")
    for row, text in enumerate(code):
        number = line if row == 0 and line else ""
        yield f"{number:>4}  {left[row] if row < len(left) else '':{_SOURCE_WIDTH}} │ {text}"


def _remarks(kernel: Kernel) -> Iterator[str]:
    if kernel.spilled_vgprs:
        yield f"{kernel.name} spills {kernel.spilled_vgprs} VGPRs: it needs more than its blocks and bounds allow."
    elif kernel.scratch_bytes:
        yield f"{kernel.name} uses scratch memory, for an array with a run-time index or for a function call."
    if kernel.limiter and kernel.max_block_size > 256:
        usual = kernel.occupancy(256).waves_per_simd
        if usual < kernel.waves_per_simd:
            yield (
                f"{kernel.name}: the compiler assumes blocks of {kernel.max_block_size} threads. "
                f"With blocks of 256, its LDS allows {usual} waves per SIMD."
            )
