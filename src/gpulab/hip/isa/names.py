"""Turns a kernel's symbol back into its name in the source."""

import ctypes
import re


def demangle(symbol: str) -> str:
    """With the parameters, as in `void scale<4>(float*)`, if the machine's C++ library knows the symbol's form."""
    if not symbol.startswith("_Z"):
        return symbol
    try:
        library = ctypes.CDLL("libstdc++.so.6")
    except OSError:
        return _identifiers(symbol)
    function = library["__cxa_demangle"]
    function.restype = ctypes.c_void_p
    address = function(symbol.encode(), None, None, None)
    if not address:
        return _identifiers(symbol)
    text = ctypes.string_at(address).decode()
    library.free(ctypes.c_void_p(address))
    return text


def _identifiers(symbol: str) -> str:
    """The name alone. A symbol starts with its parts, each after its length."""
    rest, parts = symbol[2:].lstrip("NL"), []
    while match := re.match(r"L?(\d+)", rest):
        end = match.end() + int(match[1])
        parts.append(rest[match.end() : end])
        rest = rest[end:] if symbol.startswith("_ZN") else ""
    return "::".join(parts) or symbol


def short_name(signature: str) -> str:
    """`scale<4>` for `void scale<4>(float*)`."""
    name, depth = signature.removeprefix("void ").replace("(anonymous namespace)::", ""), 0
    for index, character in enumerate(name):
        if character == "(" and depth == 0:
            return name[:index]
        depth += (character == "<") - (character == ">")
    return name
