"""A __shared__ or __device__ variable becomes a reference to a guarded allocation."""

from itertools import takewhile

from gpulab.hip.emulator.rewrite.declarators import ATTRIBUTES, declared_names
from gpulab.hip.emulator.rewrite.source import Source
from gpulab.hip.tokens import closer, outermost

MEMORY_QUALIFIERS = {"__device__", "__constant__", "__managed__"}


def allocate_shared(source: Source, index: int) -> None:
    first, end = source.statement_start(index), source.find(index + 1, ";")
    outer = list(takewhile(lambda i: i < end, outermost(source.tokens, first)))
    dynamic = any(source.word(i) == "extern" for i in outer)
    for i in outer:
        if source.word(i) == "=":
            raise source.error(i, "a __shared__ variable cannot have an initial value; let a thread store it")
        if source.word(i) in ("extern", "static", "__shared__", "__device__"):
            source.remove(i, i)
        elif source.word(i) in ("__attribute__", "alignas"):  # every allocation is aligned anyway
            source.remove(i, closer(source.tokens, i + 1))
    source.replaced[first] = f"typedef {source.replaced.get(first, source.word(first))}"
    for i in declared_names(source, first, end):
        name, alias = source.word(i), f"gpulab_lds_{i}"
        source.replaced[i] = alias
        call = f'::gpulab::dynamic_lds("{name}", ::gpulab::element_bytes<{alias}>)'
        if not dynamic:
            shape = f"sizeof({alias}), ::gpulab::element_bytes<{alias}>, ::gpulab::row_elements<{alias}>"
            call = f'::gpulab::static_lds("{name}", {shape})'
        source.append(end, f" static {alias}& {name} = *({alias}*){call};")


def allocate_device_variable(source: Source, index: int) -> None:
    """The qualifier goes. If it stood on a variable and not on a function, the variable is registered."""
    source.remove(index, index)
    first = source.statement_start(index)
    angles = 0
    for i in outermost(source.tokens, index + 1):
        word = source.word(i)
        angles += (word == "<") - (word == ">")
        is_call = word == "(" and source.word(i - 1) not in ATTRIBUTES and source.word(i + 1) != "*"
        if word in ("operator", "__shared__") or (is_call and not angles):
            return
        if word in (";", "=", "{", "[") and not angles and source.word(i + 1) != "[":
            break
    words = {source.word(i) for i in range(first, i)}
    if words & {"template", "]"}:  # the last is a lambda
        return
    end = source.find(index + 1, ";")
    if "extern" in words:
        source.declared_extern += declared_names(source, index + 1, end)
        return
    for j in range(index, i):
        if source.word(j) in MEMORY_QUALIFIERS:
            source.remove(j, j)
    managed = "true" if "__managed__" in words else "false"
    for j in declared_names(source, index + 1, end):
        name = source.word(j)
        is_extern = any(source.word(k) == name for k in source.declared_extern)
        moves = not (words & {"const", "constexpr"} or is_extern)
        initial = f"gpulab_initial_{j}" if moves else name
        kind = f"decltype({initial})"
        facts = f'"{name}", &{initial}, sizeof {initial}, ::gpulab::element_bytes<{kind}>, {managed}, {int(moves)}'
        source.replaced[j] = initial
        declaration = f"{kind}& {name} = *({kind}*)" if moves else f"void* const gpulab_constant_{j} = "
        source.append(end, f" static {declaration}::gpulab::device_variable({facts});")
