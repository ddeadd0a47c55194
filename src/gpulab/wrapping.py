"""Breaks prose into lines. A word, a path or a command in backticks stays whole, so that it can be copied."""

import re
import textwrap

from gpulab.language.translating import label, translated

_COMMAND = re.compile(r"`[^`\n]*`")


def wrapped(text: str, width: int, first: str = "", later: str = "") -> str:
    """The first line begins with `first`, and each other with `later`."""
    if (chinese := translated(text)) != text:  # which may be broken anywhere, so the viewer does it
        return (label(first.rstrip()) if first.strip() else first) + chinese
    held = _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), text)
    lines = textwrap.fill(
        held, width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False, break_long_words=False
    )
    return lines.replace("\0", " ")
