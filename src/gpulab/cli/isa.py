"""gpulab isa"""

from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import Json, print_json
from gpulab.language.translating import say


def isa(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="HIP, or Triton in a .py file.")],
    arch: Annotated[str | None, typer.Option(metavar="A", help="As in gfx942. Default: this GPU, or gfx1100.")] = None,
    kernel: Annotated[str | None, typer.Option(metavar="NAME", help="Only this kernel.")] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Only the table of resources.")] = False,
    raw: Annotated[bool, typer.Option("--raw", help="The compiler's whole output, unchanged.")] = False,
    flag: Annotated[list[str] | None, typer.Option(help="For the compiler, as in --flag=-DTILE=32.")] = None,
    compiler: Annotated[str | None, typer.Option(metavar="C", help="hipcc or ziglang. Default: hipcc if here.")] = None,
    as_json: Json = False,
) -> None:
    """Show a file's AMD machine code, with registers, LDS, scratch and waves per SIMD. Needs no GPU."""
    import gpulab

    code = gpulab.isa(file, arch, kernel=kernel, flags=flag or (), compiler=compiler)
    if as_json:
        print_json(code.to_json())
    elif raw:
        print(code.assembly, end="")
    else:
        code.require_kernels()
        say(code.summary() if summary else code)
