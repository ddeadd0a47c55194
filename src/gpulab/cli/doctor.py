"""gpulab doctor"""

import os
from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import Json, TargetName, print_json
from gpulab.errors import GpulabError
from gpulab.language.translating import label, say
from gpulab.wrapping import wrapped


def doctor(
    sysroot: Annotated[Path | None, typer.Option(metavar="DIR", help="Read DIR/sys and DIR/dev instead.")] = None,
    target: TargetName = None,
    as_json: Json = False,
) -> None:
    """Prove that this machine works, or say why not."""
    from dataclasses import asdict

    from gpulab.doctor.examination import examine
    from gpulab.tables import table

    if sysroot:
        if not sysroot.is_dir():
            raise GpulabError(f"There is no folder {sysroot}.")
        os.environ["GPULAB_SYSROOT"] = str(sysroot.resolve())
    found = examine(target)
    if as_json:
        print_json(asdict(found))
    else:
        say(
            table(["", "this machine"], ((label(k), label(v)) for k, v in found.environment.items()), left=2),
            end="\n\n",
        )
        for check in found.checks:
            print(f"{label('ok  ' if check.ok else 'FAIL')}  {label(check.name)}: {label(check.detail)}")
            if not check.ok:
                say(wrapped(check.fix, 110, " " * 6, " " * 6))
        failures = sum(not check.ok for check in found.checks)
        say(
            f"\n{failures} of {len(found.checks)} checks failed." if failures else f"\nReady, on target {found.target}."
        )
    raise typer.Exit(0 if found.ok else 1)
