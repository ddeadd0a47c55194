"""gpulab run"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import Json, TargetName, print_json
from gpulab.language.translating import translated


def run(
    file: Annotated[Path, typer.Argument(metavar="FILE.hip")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[-- ARGS]", help="For the program.")] = None,
    target: TargetName = None,
    arch: Annotated[str | None, typer.Option(metavar="A", help="The architecture to emulate, as in gfx942.")] = None,
    machine_code: Annotated[bool, typer.Option("--machine-code", help="Simulate AMD's machine code.")] = False,
    flag: Annotated[list[str] | None, typer.Option(help="For the compiler, as in --flag=-DTILE=32.")] = None,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="Default: 60.")] = None,
    max_steps: Annotated[int | None, typer.Option(help="On the CPU, the limit on a block's loop rounds.")] = None,
    as_json: Json = False,
) -> None:
    """Build and run a HIP program."""
    from gpulab.hip import program
    from gpulab.hip.runtime.settings import MAX_STEPS

    result = program.run(
        file,
        target=target,
        arch=arch,
        machine_code=machine_code,
        arguments=arguments or (),
        flags=flag or (),
        seconds=program.SECONDS if timeout is None else timeout,
        max_steps=MAX_STEPS if max_steps is None else max_steps,
    )
    if as_json:
        print_json(result.to_json())
    else:
        print(result.stdout, end="", flush=True)
        print(result.stderr + translated("\n".join(result.remarks())), file=sys.stderr)
    raise typer.Exit(0 if result.ok else 1)
