"""What differs between two versions of a source file, in a notebook."""

import difflib

from gpulab.language.translating import translated_source

_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m"}  # a terminal's codes, since JupyterLab does not colour a diff's lines


def show_changes(old: str, new: str, context: int = 2) -> None:
    """The lines that go, in red, and those that come, in green, with `context` unchanged lines around them."""
    old, new = (translated_source(text, is_python="def " in text) for text in (old, new))
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=context, lineterm=""))
    for line in lines[3:]:  # past the two names and the first position
        if colour := _COLOURS.get(line[0]):
            print(f"{colour}{line}\x1b[0m")
        elif context:
            print(" ..." if line.startswith("@@") else line)
