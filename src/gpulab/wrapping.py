"""Breaks prose into lines. A word, a path or a command in backticks stays whole, so that it can be copied."""

import re
import textwrap

_COMMAND = re.compile(r"`[^`\n]*`")


def wrapped(text: str, width: int, first: str = "", later: str = "") -> str:
    """The first line begins with `first`, and each other with `later`."""
    held = _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), text)
    lines = textwrap.fill(
        held, width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False, break_long_words=False
    )
    return lines.replace("\0", " ")
