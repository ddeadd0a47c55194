"""Finds the names that a declaration or a parameter list declares."""

from collections.abc import Iterator

from gpulab.hip.emulator.rewrite.source import Source
from gpulab.hip.tokens import closer, outermost

ATTRIBUTES = {"__attribute__", "alignas", "decltype", "__launch_bounds__", "noexcept"}


def declared_names(source: Source, first: int, end: int) -> Iterator[int]:
    """The name in each comma-separated declarator: its last identifier outside <>, [] and initialisers."""
    name, angles, initialiser = None, 0, False
    for i in outermost(source.tokens, first):
        word = source.word(i)
        if i >= end or (word == "," and not angles):
            if name is not None:
                yield name
            if i >= end:
                return
            name, initialiser = None, False
        elif initialiser or (word == "=" and not angles):
            initialiser = True
        elif word in ("<", ">"):
            angles += 1 if word == "<" else -1
        elif word == "(" and source.word(i + 1) in ("*", "&") and not angles:
            name = closer(source.tokens, i) - 1
        elif word.isidentifier() and word not in ATTRIBUTES and not angles:
            name = i
