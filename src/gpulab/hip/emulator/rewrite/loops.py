"""Lets the step counter see every endless loop."""

from gpulab.hip.emulator.rewrite.source import Source
from gpulab.hip.tokens import closer


def fill_empty_loop(source: Source, index: int) -> None:
    """g++ puts no hook in a loop that holds nothing at all, as in `while (true) {}`, so it is given a statement."""
    close = closer(source.tokens, index + 1)
    if source.spelled(index + 2, close - 1).replace(" ", "") not in ("true", "1", ";;"):
        return
    if [source.word(i) for i in range(index - 3, index)] == ["do", "{", "}"]:
        source.append(index - 2, 'asm volatile("");')
    elif (source.word(close + 1), source.word(close + 2)) == ("{", "}"):
        source.append(close + 1, 'asm volatile("");')
    elif source.word(close + 1) == ";" and not _ends_do_loop(source, index):
        source.append(close, 'asm volatile("")')


def _ends_do_loop(source: Source, index: int) -> bool:
    return any(source.word(i) == "do" and source.find(i + 1, "while") == index for i in range(index))
