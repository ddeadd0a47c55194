"""A kernel becomes a function that stages its body, and <<<>>> a call that runs it."""

from collections.abc import Iterator
from itertools import takewhile

from gpulab.hip.emulator.rewrite.declarators import ATTRIBUTES, declared_names
from gpulab.hip.emulator.rewrite.source import Source
from gpulab.hip.tokens import closer, outermost

_POINTER_QUALIFIERS = {"const", "volatile", "__restrict__", "__restrict"}


def stage_kernel(source: Source, index: int) -> None:
    source.remove(index, index)
    body = source.find(index + 1, "{", ";")
    bounds = ""
    for i in range(source.statement_start(index), body):
        if source.word(i) == "__launch_bounds__" and source.word(i + 1) == "(":
            end = closer(source.tokens, i + 1)
            bounds = source.spelled(i + 2, end - 1)
            source.remove(i, end)
    if source.word(body) == "{":
        pointers = ", ".join(f'::gpulab::parameter("{name}", {name}, 0)' for name in _pointers(source, index, body))
        stage = f"::gpulab::kernel(__func__, ::gpulab::launch_bounds({bounds}), {{{pointers}}}"
        source.append(body, f" {stage}, [=]() mutable -> void {{")
        end = closer(source.tokens, body)
        if source.word(end) == "}":  # else the compiler will say that it is missing
            source.replaced[end] = "}); }"


def _pointers(source: Source, index: int, body: int) -> Iterator[str]:
    """The names of the parameters that are plainly pointers."""
    outer = takewhile(lambda i: i < body, outermost(source.tokens, index))
    lists = [i for i in outer if source.word(i) == "(" and source.word(i - 1) not in ATTRIBUTES]
    for i in declared_names(source, lists[0] + 1, closer(source.tokens, lists[0])) if lists else ():
        before = next(j for j in range(i - 1, 0, -1) if source.word(j) not in _POINTER_QUALIFIERS)
        if source.word(before) == "*" and source.word(i).isidentifier() and source.word(i) not in _POINTER_QUALIFIERS:
            yield source.word(i)


def move_launch(source: Source, index: int) -> None:
    for i in outermost(source.tokens, index + 1):
        if source.word(i) == ";":
            break
        if [source.word(i + ahead) for ahead in range(4)] == [">", ">", ">", "("]:
            configuration = source.spelled(index + 1, i - 1)
            source.remove(index, i + 2)
            token, end = source.tokens[index], closer(source.tokens, i + 3)
            # The launch moves behind the arguments; line markers keep it on the line where it was written.
            back = source.tokens[end]
            source.append(
                end,
                f',\n# {token.line} "{token.file}"\n::gpulab::launch({configuration})\n# {back.line} "{back.file}"\n',
            )
            return
    raise source.error(index, "a launch is written kernel<<<blocks, threads>>>(arguments)")
