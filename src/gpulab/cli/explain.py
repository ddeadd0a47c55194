"""gpulab explain"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import Json, print_json
from gpulab.errors import GpulabError
from gpulab.language.translating import say


def explain(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default, or -: standard input.")] = None,
    as_json: Json = False,
) -> None:
    """Give the likely causes of the failure in a log, their fixes, and a query for issue trackers."""
    from gpulab import troubleshooting
    from gpulab.files import decode, read_bytes

    log = decode(read_bytes(file) if file and str(file) != "-" else _pasted())
    if not log.strip():
        raise GpulabError(
            "The log is empty. Give a file, or pipe the errors in too: `./program 2>&1 | gpulab explain`."
        )
    explanation = troubleshooting.explain(log)
    if as_json:
        print_json(explanation.to_json())
    else:
        say(explanation)


def _pasted() -> bytes:
    if sys.stdin is None:
        return b""
    if sys.stdin.isatty():
        say("Paste the log, then press Enter and Ctrl+D.", file=sys.stderr)
    return sys.stdin.buffer.read()
