"""Options that several commands share."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from gpulab.errors import GpulabError
from gpulab.language.translating import translated

# In JSON, only the sentences under these keys follow the language. Keys, kinds, statuses and ids are always English.
_PROSE_KEYS = {"reason", "message", "error", "cause", "fix", "detail", "advice", "title", "note", "notes", "warnings"}

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
TargetName = Annotated[
    str | None,
    typer.Option("--target", metavar="T", help="amd, nvidia or cpu. Default: GPULAB_TARGET, or detected."),
]
AnswersFolder = Annotated[
    Path | None, typer.Option("--answers", metavar="DIR", help="Default: answers/ in the course.")
]
Reference = Annotated[
    Path | None, typer.Option("--reference", metavar="REF.py", help="What your own kernel, in --file, must compute.")
]
Shape = Annotated[list[str] | None, typer.Option("--shape", metavar="NAME=N", help="Change one of the timed sizes.")]
Output = Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE.zip", help="Default: in hand-ins/.")]


def sizes_of(texts: list[str] | None) -> dict[str, int]:
    sizes = {}
    for text in texts or ():
        if not (match := re.fullmatch(r"(\w+)=([1-9]\d*)", text)):
            raise GpulabError(f"--shape takes a name and a whole number above 0, as in n=1024, and not {text!r}.")
        sizes[match[1]] = int(match[2])
    return sizes


def _for_the_reader(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _for_the_reader(each, name) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_for_the_reader(each, key) for each in value]
    return translated(value) if key in _PROSE_KEYS and isinstance(value, str) else value


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(_for_the_reader(data), indent=1))
