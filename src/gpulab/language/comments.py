"""The comments and docstrings of a source file. A translation has as many lines, so line numbers stay true."""

import re
from collections.abc import Callable, Iterator

from gpulab import cpp

_PYTHON = re.compile(
    r"""
    (?P<comment> \#.* )
    | (?: \A\s* | (?<=:\n)[ ]* ) \"\"\" (?P<docstring> (?s:.*?) ) \"\"\"
    | \"\"\"(?s:.*?)\"\"\" | '''(?s:.*?)''' | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    """,
    re.VERBOSE,
)
_FOR_A_TOOL = re.compile(r"tune\s*:|noqa|fmt:|type:|clang-format|NOLINT|ruff:|NBVAL|<-|!")
_INSIDE = re.compile(r"(?:#+|//+|/\*+)[ ]?(?P<text>.*?)\s*(?:\*/)?\Z")

Span = tuple[int, int]


def _line_spans(text: str, start: int, end: int) -> list[Span]:
    return [line.span() for line in re.compile(r"\S(?:.*\S)?").finditer(text, start, end)]


def _blocks(text: str, is_python: bool) -> Iterator[list[Span]]:
    """Where the words of each line are. Comments that have neighbouring lines to themselves make one block."""
    block: list[Span] = []
    for token in _PYTHON.finditer(text) if is_python else cpp.lex(text):
        if token.lastgroup == "docstring":
            yield _line_spans(text, *token.span("docstring"))
        elif token.lastgroup == "comment" and "\n" in token[0]:
            yield _line_spans(text, token.start() + 2, token.end() - 2)
        elif token.lastgroup == "comment" and (inside := _INSIDE.match(text, *token.span())):
            if not inside["text"] or _FOR_A_TOOL.match(inside["text"]):
                continue
            if not (block and re.fullmatch(r"\n *", text[block[-1][1] : token.start()])):
                yield block
                block = []
            block.append(inside.span("text"))
            if text[text.rfind("\n", 0, token.start()) + 1 : token.start()].strip():
                yield block
                block = []
    yield block


def comments(text: str, is_python: bool) -> list[str]:
    return ["\n".join(text[start:end] for start, end in block) for block in _blocks(text, is_python) if block]


def with_comments(text: str, is_python: bool, translation: Callable[[str], str | None]) -> str:
    changes: list[tuple[Span, str]] = []
    for block in filter(None, _blocks(text, is_python)):
        lines = (translation("\n".join(text[start:end] for start, end in block)) or "").splitlines()
        changes += zip(block, lines, strict=True) if len(lines) == len(block) else []
    for (start, end), line in sorted(changes, reverse=True):
        text = text[:start] + line + text[end:]
    return text
