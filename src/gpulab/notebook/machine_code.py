"""AMD machine code in a lesson."""

from pathlib import Path

from gpulab.hip.isa.compile import isa, steadiest_compiler
from gpulab.hip.isa.listing import MachineCode
from gpulab.language.translating import say


def can_compile() -> bool:
    """Whether this machine can make AMD machine code. If not, it says that the cell is skipped."""
    if steadiest_compiler():
        return True
    say("Skipped: this cell needs an AMD compiler, and neither ziglang nor hipcc is here. `uv sync` installs one.")
    return False


def machine_code(file: str | Path, arch: str, **macros: object) -> MachineCode:
    """`gpulab.isa` with the compiler whose figures the lessons quote. TILE=32 becomes -DTILE=32."""
    flags = [f"-D{name}={value}" for name, value in macros.items()]
    return isa(file, arch, flags=flags, compiler=steadiest_compiler())
