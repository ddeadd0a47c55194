"""Makes errors of what g++ would accept, and hipcc or the emulator would not."""

from itertools import takewhile

from gpulab.hip.emulator.rewrite.source import Source
from gpulab.hip.emulator.support import unsupported
from gpulab.hip.tokens import closer, outermost

# Words before a brace which mean that it may open device code, or no function at all.
_MAYBE_DEVICE = {"__global__", "__device__", "constexpr", "=", ":", "struct", "class", "enum", "union"}


def mark_host_functions(source: Source, start: int, end: int) -> None:
    """hipcc refuses warpSize and threadIdx in host code. A using-directive makes them ambiguous there."""
    head: set[str] = set()
    for i in takewhile(lambda i: i < end, outermost(source.tokens, start)):
        if source.word(i) == "{" and head & {"namespace", "struct", "class", "extern"} and "(" not in head:
            mark_host_functions(source, i + 1, closer(source.tokens, i))
        elif source.word(i) == "{" and source.word(i - 1) in (")", "const") and not head & _MAYBE_DEVICE:
            body = range(i, closer(source.tokens, i))
            has_lambda = any(source.word(j) == "[" and source.word(j - 1) in ("(", ",", "=", "return") for j in body)
            if not has_lambda and not any(source.word(j) == "__device__" for j in body):
                source.append(i, " using namespace ::gpulab::host_code;")
        head = set() if source.word(i) in ("{", ";") else head | {source.word(i)}


def refuse_unsupported(source: Source, index: int) -> None:
    """What g++ would accept in device code, and the emulator then get wrong."""
    body = source.find(index + 1, "{", ";", "=")
    if source.word(body) != "{":
        return
    for i in range(body, closer(source.tokens, body)):
        word, following = source.word(i), source.word(i + 1)
        if word in ("asm", "__asm__", "__asm") and source.word(source.find(i, "(") + 1) != '""':
            raise source.error(i, unsupported("inline assembly"))
        if (word == "new" and following != "(") or (word == "malloc" and source.word(i - 1) not in (".", "->")):
            raise source.error(i, unsupported("allocating memory inside a kernel"))
