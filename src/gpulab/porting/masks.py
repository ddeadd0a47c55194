"""Finds sets of lanes that are kept in 32 bits. On AMD a mask and a ballot have 64, at either wave size."""

import re
from collections.abc import Iterator

from gpulab.porting.outline import Alarm, Outline
from gpulab.porting.waves import number

_TAKES_MASK = r"__(?:shfl(?:_up|_down|_xor)?|ballot|any|all|match_any|match_all|reduce_\w+?)_sync|__syncwarp"
_GIVES_MASK = r"__(?:ballot|match_any|match_all)(?:_sync)?|__activemask"
_NARROW = re.compile(r"(?!.*\blong\b).*\b(?:unsigned|int|uint|u?int32_t|u32)\b")
_WIDEN = "Make it an unsigned long long."


def _is_narrow(code: Outline, expression: str, position: int) -> bool:
    value = code.value(expression, position)
    if re.fullmatch(
        r"[~-]?\s*(?:0|1)[uU]?|\(\s*unsigned(?: int)?\s*\).*|(?:unsigned|uint32_t)\(.*|UINT(?:32)?_MAX", value
    ):
        return True
    if (literal := number(value)) is not None:
        return literal == 0xFFFFFFFF or (literal < 2**32 and "l" not in value.lower())
    return expression.isidentifier() and bool(_NARROW.match(code.declared_type(expression, position)))


def _narrow_arguments(code: Outline) -> Iterator[Alarm]:
    for call in code.calls(_TAKES_MASK):
        if call.arguments and _is_narrow(code, mask := call.arguments[0], call.start):
            plain = call.name.removesuffix("_sync")
            if re.match("__(match|reduce)", call.name):
                fix = "Pass __activemask()."
            else:
                fix = f"Drop the mask and write {plain}({'...' if call.arguments[1:] else ''}), or pass __activemask()."
            yield "mask", call.start, f"The mask {mask} covers 32 lanes, and ROCm wants 64 bits on every card. {fix}"
            if (defined := code.definition(mask, call.start)) and number(code.value(mask, call.start)):
                yield "mask", defined[1], f"{mask} is used as a mask of lanes, and covers only 32. Do without it."


def _narrow_results(code: Outline) -> Iterator[Alarm]:
    for call in code.calls(_GIVES_MASK):
        before, function = code.statement_before(call.start), code.function_at(call.start)
        compared = re.match(r"\)\s*[=!]=\s*(\w+)", code.text[call.end : call.end + 80])
        if compared and number(code.value(compared[1], call.start)) == 0xFFFFFFFF:
            yield "mask", call.start, f"{compared[1]} is every lane only in a wave of 32. Use __all(...)."
        if re.match(r"\)\s*(?:[=!]=|[?>])", code.text[call.end : call.end + 20]):
            continue  # only compared
        target = re.search(r"(\w+)\s*(?:\[.*\])?\s*[|&^]?=\s*~?\s*$", before)
        if not before.strip():  # as in `unsigned votes{__ballot(p)}`
            target = re.search(r"(\w+)\{$", code.text[max(0, call.start - 80) : call.start])
        cast = re.search(r"(?:\(([\w\s]+)\)|_cast<([\w\s]+)>\s*\()\s*$", before)
        if cast and _NARROW.match(cast[1] or cast[2]):
            holder = "the cast"
        elif target and _NARROW.match(code.declared_type(target[1], call.start)):
            holder = target[1]
        elif function and re.search(r"\breturn\s*$", before) and _NARROW.match(function.head.partition("(")[0]):
            holder = f"the result of {function.name}"
        else:
            continue
        yield "mask", call.start, f"{call.name} gives 64 bits, and {holder} keeps only lanes 0 to 31. {_WIDEN}"


def _mask_names(code: Outline, position: int) -> str:
    """A pattern for what holds a set of lanes in this function."""
    names = [_GIVES_MASK]
    names += [each.name for each in code.functions if re.search(rf"\breturn\s+(?:{_GIVES_MASK})", code.body(each))]
    for name, value in re.findall(r"(\w+)\s*=(?!=)([^;]*)", code.body(code.function_at(position))):
        if re.search(rf"\b(?:{'|'.join(names)})\b", value) and not re.search(r"__(?:popc|ffs|clz|shfl)", value):
            names.append(name)
    return rf"\b(?:{'|'.join(names)})\b"


def _narrow_operations(code: Outline) -> Iterator[Alarm]:
    for call in code.calls(r"__(?:popc|ffs|clz|brev)"):
        if re.search(_mask_names(code, call.start), "".join(call.arguments)):
            yield "mask", call.start, f"{call.name} sees only 32 bits of a set of lanes. Use {call.name}ll."
    for shift in code.find(r"\b1[uU]?\s*<<\s*(\(?[\w.]+)"):
        body = code.body(code.function_at(shift.start()))
        if re.search(r"(?i:lane)|threadIdx", shift[1]) and re.search(_mask_names(code, shift.start()), body):
            yield "mask", shift.start(), "A 32-bit 1 cannot be shifted to lanes 32 to 63. Write 1ull."


def mask_alarms(code: Outline) -> Iterator[Alarm]:
    yield from _narrow_arguments(code)
    yield from _narrow_results(code)
    yield from _narrow_operations(code)
