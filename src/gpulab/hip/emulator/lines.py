"""From the addresses in a report to lines of the user's source."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gpulab.hip.zig import zig_folder
from gpulab.machine.process import run_child

_NOT_USERS = (str(Path(__file__).resolve().parent.parent), "/usr/include/", "/usr/lib/")
_BATCH = 5000


class Line(NamedTuple):
    file: str
    number: int


def source_lines(binary: Path, addresses: Iterable[int]) -> dict[int, Line]:
    """For each address that has one, the innermost line outside the system's and the toolkit's headers."""
    wanted = sorted({address for address in addresses if 0 <= address < 1 << 32})
    lines: dict[int, Line] = {}
    if shutil.which("addr2line"):
        places = _addr2line(binary, wanted)
    else:
        from gpulab.hip.emulator import dwarf

        places = dwarf.places(binary, wanted)
    not_users = (*_NOT_USERS, *map(str, filter(None, [zig_folder()])))
    for address, file, number in places:
        if number and not (file.startswith(not_users) or file.endswith("/unit.hip")):
            lines.setdefault(address, Line(os.path.normpath(file), number))
    return lines


def _addr2line(binary: Path, addresses: Sequence[int]) -> Iterator[tuple[int, str, int]]:
    for first in range(0, len(addresses), _BATCH):
        command = ["addr2line", "-a", "-i", "-e", str(binary), *map(hex, addresses[first : first + _BATCH])]
        with tempfile.TemporaryDirectory() as scratch:
            output = run_child(command, scratch=Path(scratch), reads=[binary], seconds=60).stdout
        for text in output.splitlines():
            if text.startswith("0x"):
                address = int(text, 16)
            elif match := re.match(r"(/.*):(\d+)( \(.*\))?$", text):
                yield address, match[1], int(match[2])


def innermost(stack: Sequence[int], lines: dict[int, Line]) -> Line | None:
    return next((lines[address] for address in stack if address in lines), None)
