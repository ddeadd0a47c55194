"""gpulab port"""

from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import Json, print_json
from gpulab.language.translating import say


def port(
    file: Annotated[Path, typer.Argument(metavar="FILE.cu", help="A .hip file is only checked.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[-- ARGS]", help="For the program.")] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE.hip", help="Default: beside it.")
    ] = None,
    hipify: Annotated[
        str | None, typer.Option(metavar="NAME", help="hipify-perl, the default if found, or torch.")
    ] = None,
    flag: Annotated[list[str] | None, typer.Option(help="For the compiler, as in --flag=-Iinclude.")] = None,
    run: Annotated[bool, typer.Option(help="Run a whole program on the emulator, at both wave sizes.")] = True,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="For each run. Default: 30.")] = None,
    as_json: Json = False,
) -> None:
    """Rename CUDA to HIP, list what is left to mend, and try the result."""
    from gpulab.porting import porter

    result = porter.port(
        file,
        output,
        hipify=hipify,
        flags=flag or (),
        arguments=arguments or (),
        run=run,
        seconds=porter.SECONDS if timeout is None else timeout,
    )
    if as_json:
        print_json(result.to_json())
    else:
        say(result)
    raise typer.Exit(0 if result.ok else 1)
