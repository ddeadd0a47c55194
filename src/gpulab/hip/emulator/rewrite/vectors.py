"""g++ would ignore clang's ext_vector_type, so a type that has it becomes a class of ours."""

from gpulab.hip.emulator.rewrite.source import Source
from gpulab.hip.emulator.support import unsupported
from gpulab.hip.tokens import closer

VECTOR_ATTRIBUTES = {"ext_vector_type", "__ext_vector_type__"}


def name_vector_type(source: Source, index: int) -> None:
    """The attribute may stand anywhere in `typedef T name;` or `using name = T;`."""
    first, close = source.statement_start(index), closer(source.tokens, index + 1)
    if source.word(first) == "template":
        first = source.find(first, "using", ";")
    end = source.find(first, ";")
    around = [source.word(i) for i in (index - 3, close + 1, close + 2)]
    if source.word(first) not in ("typedef", "using") or around != ["__attribute__", ")", ")"]:
        advice = "Write `using Name = float __attribute__((ext_vector_type(4)));`."
        raise source.error(index, f"{unsupported('ext_vector_type in this position')} {advice}")
    rest = [i for i in range(first + 1, end) if not index - 3 <= i <= close + 2]
    name, element = (rest[-1], rest[:-1]) if source.word(first) == "typedef" else (rest[0], rest[2:])
    element_type = "".join(source.spelled(i, i) for i in element)
    source.remove(first + 1, end - 1)
    source.replaced[first] = (
        f"using {source.word(name)} = ::gpulab::ExtVector<{element_type}, ({source.spelled(index + 2, close - 1)})>"
    )
