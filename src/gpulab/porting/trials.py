"""Tries the ported file: compiles it for AMD, and runs it on the emulator at both wave sizes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from gpulab.hip import program
from gpulab.hip.diagnostics import CompileError
from gpulab.hip.isa.compile import available_compilers, isa
from gpulab.hip.program import Run
from gpulab.machine.architectures import CHECKED_ARCHS

_BEYOND_CROSS_COMPILER = re.compile(r"'((?:hip|roc|rccl|thrust|miopen)\w*/[^']+)' file not found")
_NUMBER = re.compile(r"(-?\d+\.?\d*(?:[eE][-+]?\d+)?)")
_TIMING = re.compile(rf"{_NUMBER.pattern}\s*(?:[mnuµ]?s|\w*sec\w*|[KMGT]i?B/s|[MGT]FLOP\w*)\b", re.IGNORECASE)
_ROUNDING = 1e-5  # a unit in the last of printf's six digits, which another order of additions can move


@dataclass(frozen=True)
class Compilation:
    arch: str
    ok: bool | None  # None: it could not be tried
    detail: str  # the compiler, its errors, or why it could not be tried


def compile_for_amd(file: Path, flags: Sequence[str]) -> list[Compilation]:
    return [_compile(file, arch, flags) for arch in CHECKED_ARCHS]


def _compile(file: Path, arch: str, flags: Sequence[str]) -> Compilation:
    if not (compilers := available_compilers()):
        return Compilation(arch, None, "there is no AMD compiler here. `uv sync` installs one.")
    try:
        return Compilation(arch, True, isa(file, arch, flags=flags).compiler)
    except CompileError as error:
        if "hipcc" not in compilers and (header := _BEYOND_CROSS_COMPILER.search(error.log)):
            return Compilation(arch, None, f"{header[1]} comes with ROCm, which is not installed here.")
        return Compilation(arch, False, str(error))


@dataclass(frozen=True)
class Comparison:
    runs: tuple[Run, ...] = ()
    differences: tuple[str, ...] = ()
    skipped: str = ""  # why the runs were not made, or not compared


def run_at_both_sizes(file: Path, flags: Sequence[str], arguments: Sequence[str], seconds: float) -> Comparison:
    def run(arch: str) -> Run:
        return program.run(file, target="cpu", arch=arch, flags=flags, arguments=arguments, seconds=seconds)

    try:
        narrow, wide = map(run, CHECKED_ARCHS)
    except CompileError as error:
        return Comparison(skipped=f"the emulator cannot build it.\n{error}")
    if all(any(finding.kind == "timeout" for finding in each.findings) for each in (narrow, wide)):
        return Comparison((narrow, wide), skipped="it did not finish at either. Make the problem smaller.")

    differing = _differing_lines(narrow, wide)
    if differing:  # what changes from run to run anyway, as a time or a seed does, says nothing about waves
        unsteady = _differing_lines(narrow, run(narrow.target.arch))
        differing = {index: pair for index, pair in differing.items() if index not in unsteady}
        if not differing and narrow.exit_code == wide.exit_code:
            return Comparison((narrow, wide), skipped="its output also changes at one wave size. Fix any random seed.")
    endings = [(f"exit status {narrow.exit_code}", f"exit status {wide.exit_code}")]
    endings += [(_findings(narrow), _findings(wide))]
    pairs = [*differing.values(), *(pair for pair in endings if pair[0] != pair[1])]
    return Comparison((narrow, wide), tuple(f"32 lanes: {one}\n64 lanes: {other}" for one, other in pairs))


def _findings(run: Run) -> str:
    return ", ".join(sorted({finding.kind for finding in run.findings})) or "no finding"


def _differing_lines(one: Run, other: Run) -> dict[int, tuple[str, str]]:
    pairs = zip_longest(*((run.stdout + run.stderr).splitlines() for run in (one, other)), fillvalue="(nothing)")
    return {index: (a, b) for index, (a, b) in enumerate(pairs) if not _alike(a, b)}


def _alike(*lines: str) -> bool:
    """But for times, the device's name, and rounding."""
    one, other = (_NUMBER.split(_TIMING.sub("", re.sub(r"gfx\w+", "", line))) for line in lines)
    return one[::2] == other[::2] and all(
        a == b or ("." in a + b and math.isclose(float(a), float(b), rel_tol=_ROUNDING))
        for a, b in zip(one[1::2], other[1::2], strict=True)
    )
