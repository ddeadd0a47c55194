"""Code blocks in Markdown."""

import re


def fenced(text: str, language: str = "") -> str:
    """With a fence longer than any run of backticks in the text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
