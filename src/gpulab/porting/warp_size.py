"""Finds warpSize where ROCm 7 has none: in constant expressions, and in main()."""

import re
from collections.abc import Iterator

from gpulab.porting.outline import Alarm, Outline

_DECLARES_ARRAY = r"(?<![\w.])(?!return|else)[\w>]+[ \t*]+(?:\w+(?:\[[^]]*\])*,\s*)*\w+\s*(?:\[[^]]*\]\s*)*\[[^]]*$"
_SIZED = "An array's size, a template argument and a constexpr must be known at compile time"


def constant_warp_size_alarms(code: Outline) -> Iterator[Alarm]:
    names = ["warpSize"]
    for name, value, position in code.constants:
        if re.search(rf"(?<![.>])\b(?:{'|'.join(names)})\b", value) and "constexpr" not in code.statement_before(
            position
        ):
            names.append(name)
    if any(name == "warpSize" for name, _, _ in code.constants):  # the program's own, which is a constant
        return
    for match in code.find(rf"(?<![.>\w])(?:{'|'.join(names)})\b"):
        before, function = code.statement_before(match.start()), code.function_at(match.start())
        after = code.text[match.end() : match.end() + 200]
        array = re.search(_DECLARES_ARRAY, before)
        template = re.search(r"\w<[\w\s:,/*+]*$", before) and re.match(r"[\w\s:,/*+]*>\s*(?:[(<:]|\w+\s*[;(])", after)
        keyword = re.search(
            r"\b(?:constexpr\b[^(]*=|if\s+constexpr|static_assert\s*\(|__launch_bounds__\s*\([^)]*$)", before
        )
        if (array and not re.search(r"[=(?]", before[: array.end() - len(array[0])])) or template or keyword:
            alias = "" if match[0] == "warpSize" else f"{match[0]} comes from warpSize. "
            fix = "Use a size that suits both 32 and 64 lanes, or have the host choose a template's instance."
            yield "warp-size-constant", match.start(), f"{alias}{_SIZED}, and since ROCm 7 warpSize is not. {fix}"
        elif (
            match[0] == "warpSize"
            and function
            and function.name == "main"
            and not code.declared_type("warpSize", match.start())
        ):
            fix = "Ask with hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, 0)."
            yield "warp-size-constant", match.start(), f"warpSize exists only in device code. {fix}"
