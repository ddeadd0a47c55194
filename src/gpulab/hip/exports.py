"""Finds a file's `extern "C"` host functions, and writes the C++ through which Python calls them."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from gpulab.hip.tokens import Token, closer, outermost, tokenize

BRIDGE = Path(__file__).with_name("bridge.h")
_NOT_CALLABLE = {"__global__", "global", "typedef", "template", "=", "operator"}
_ATTRIBUTES = {"__attribute__", "__declspec", "decltype", "alignas", "noexcept", "throw", "__launch_bounds__"}


def c_functions(preprocessed: str, files: Collection[Path]) -> list[str]:
    """Their names, with any namespace. The compiler itself reports their types, through bridge.h."""
    names = {str(file) for file in files}
    tokens = tokenize(preprocessed, lambda file, _: os.path.realpath(_unescape(file)) in names)
    found = list(_functions(tokens, 0, len(tokens), "", c_linkage=False))
    with_c_linkage = {name for name, c_linkage, _ in found if c_linkage}
    return list(dict.fromkeys(name for name, _, defined in found if defined and name in with_c_linkage))


def _unescape(name: str) -> str:
    """clang writes the bytes of a non-ASCII file name as octal escapes."""
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda match: bytes([int(match[1], 8)]), os.fsencode(name)))


def _functions(
    tokens: Sequence[Token], start: int, end: int, scope: str, c_linkage: bool
) -> Iterator[tuple[str, bool, bool]]:
    """(name, has C linkage, is a definition) for each host function declared between `start` and `end`."""
    first, head = start, []
    for i in outermost(tokens, start):
        if i >= end:
            return
        if tokens[i].text not in ("{", ";"):
            head.append(i)
            continue
        words = [tokens[j].text for j in head]
        block = tokens[i].text == "{"
        if block and words in (["extern", '"C"'], ["extern", '"C++"']):
            yield from _functions(tokens, i + 1, closer(tokens, i), scope, words[1] == '"C"')
        elif block and "namespace" in words:
            inner = "".join(words[words.index("namespace") + 1 :])
            yield from _functions(tokens, i + 1, closer(tokens, i), scope + (inner and f"{inner}::"), c_linkage)
        else:
            name = next((j - 1 for j in head[1:] if tokens[j].text == "(" and _is_name(tokens, j - 1)), None)
            before = {token.text for token in tokens[first : name or first]}
            on_device = before & {"__device__", "device"} and not before & {"__host__", "host"}
            if name and not before & _NOT_CALLABLE and not on_device and "static" not in before:
                yield scope + tokens[name].text, c_linkage or '"C"' in before, block
        first, head = (closer(tokens, i) if block else i) + 1, []


def _is_name(tokens: Sequence[Token], index: int) -> bool:
    text = tokens[index].text
    return text.isidentifier() and text not in _ATTRIBUTES and tokens[index - 1].text != "::"


def library_unit(source: Path, functions: Sequence[str]) -> str:
    exports = "".join(f"GPULAB_EXPORT({name.split('::')[-1]}, ::{name})\n" for name in functions)
    listed = " ".join(name.split("::")[-1] for name in functions)
    return (
        f'#include "{BRIDGE}"\n#include "{source}"\n#define GPULAB_AFTER_SOURCE\n#include "{BRIDGE}"\n'
        f'{exports}GPULAB_VISIBLE const char* gpulab_functions() {{ return "{listed}"; }}\n'
    )
