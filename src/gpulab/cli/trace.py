"""gpulab trace and gpulab profile"""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gpulab.cli.options import Json, TargetName, print_json
from gpulab.errors import GpulabError
from gpulab.language.translating import say

if TYPE_CHECKING:
    from gpulab.traces.recording import Recording

Top = Annotated[int, typer.Option(min=1, metavar="N", help="How many kernels to list.")]
Picture = Annotated[Path | None, typer.Option("--timeline", metavar="FILE.png", help="Draw the timeline there.")]


def trace(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A profiler's file, or a folder of them.")],
    after: Annotated[Path | None, typer.Argument(metavar="[AFTER]", help="A second trace, to compare.")] = None,
    top: Top = 10,
    picture: Picture = None,
    as_json: Json = False,
) -> None:
    """Report on a trace of rocprofv3, rocprof, rocprof-compute, rpd or torch.profiler, or compare two."""
    from gpulab.traces import comparison, loading

    recordings = [loading.trace(each) for each in (path, after) if each]
    result = comparison.compare(*recordings) if after else recordings[0]
    if picture:
        _draw(recordings, picture)
    if as_json:
        print_json(result.to_json())
    else:
        say(result.report(top))


def profile(
    command: Annotated[list[str], typer.Argument(metavar="-- CMD", help="A program, .hip file or .py script.")],
    target: TargetName = None,
    arch: Annotated[str | None, typer.Option(metavar="A", help="The architecture to emulate, as in gfx942.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Default: a new folder in results/.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS")] = 600,
    top: Top = 10,
    picture: Picture = None,
    as_json: Json = False,
) -> None:
    """Record a program's kernels, with rocprofv3 on AMD, and report on them."""
    from gpulab.files import shorten
    from gpulab.traces import profiling

    folder, commands = output or _new_folder(), []

    def announce(line: str) -> None:
        commands.append(line)
        print(f"$ {line}", file=sys.stderr if as_json else sys.stdout, flush=True)

    try:
        result = profiling.profile(command, target=target, arch=arch, output=folder, seconds=timeout, announce=announce)
    except profiling.NothingRecorded as error:
        say(error, file=sys.stderr)
        if as_json:
            print_json({"error": str(error), "kernels": []})
        raise typer.Exit(1 if error.failed else 2) from None
    finally:
        if output is None and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
    if picture:
        _draw([result], picture)
    if as_json:
        ran = {"stdout": result.stdout, "stderr": result.stderr, "exit_code": result.exit_code}
        print_json({**result.to_json(), **ran, "folder": str(result.folder), "command": next(iter(commands), None)})
    else:
        print(result.stdout, end="", flush=True)
        print(result.stderr, end="", file=sys.stderr, flush=True)
        say(f"\n{result.report(top)}\n\nThe files are in {shorten(folder)}.")
    raise typer.Exit(1 if result.exit_code else 0)


def _new_folder() -> Path:
    stem = f"results/trace-{time.strftime('%Y%m%d-%H%M%S')}"
    return next(path for n in range(1000) if not (path := Path(f"{stem}-{n}" if n else stem)).exists())


def _draw(recordings: list["Recording"], file: Path) -> None:
    from gpulab.traces.timeline import timeline

    figure = timeline(*recordings, titles=("Before", "After") if recordings[1:] else ())
    try:
        figure.savefig(file)
    except (OSError, ValueError) as error:
        raise GpulabError(f"Cannot write {file}: {getattr(error, 'strerror', None) or error}.") from None
