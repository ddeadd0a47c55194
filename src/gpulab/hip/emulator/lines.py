"""From the addresses in a report to lines of the user's source."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from gpulab.machine.process import run_child

_TOOLKIT = str(Path(__file__).resolve().parent.parent)
_BATCH = 5000


class Line(NamedTuple):
    file: str
    number: int


def source_lines(binary: Path, addresses: Iterable[int]) -> dict[int, Line]:
    """For each address that has one, the innermost line outside the system's and the toolkit's headers."""
    wanted = sorted({address for address in addresses if 0 <= address < 1 << 32})
    lines: dict[int, Line] = {}
    for first in range(0, len(wanted), _BATCH):
        command = ["addr2line", "-a", "-i", "-e", str(binary), *map(hex, wanted[first : first + _BATCH])]
        with tempfile.TemporaryDirectory() as scratch:
            output = run_child(command, scratch=Path(scratch), reads=[binary], seconds=60).stdout
        for text in output.splitlines():
            if text.startswith("0x"):
                address = int(text, 16)
            elif (match := re.match(r"(/.*):([1-9]\d*)( \(.*\))?$", text)) and _is_users(match[1]):
                lines.setdefault(address, Line(os.path.normpath(match[1]), int(match[2])))
    return lines


def _is_users(file: str) -> bool:
    return not (file.startswith((_TOOLKIT, "/usr/include/", "/usr/lib/")) or file.endswith("/unit.hip"))


def innermost(stack: Sequence[int], lines: dict[int, Line]) -> Line | None:
    return next((lines[address] for address in stack if address in lines), None)
