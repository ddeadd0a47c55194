"""Rewrites preprocessed HIP into plain C++, keeping every line where it was.

    __global__ void k(float* x) { BODY }   void k(float* x) { gpulab::kernel("k", ..., [=] { BODY }); }
    k<<<grid, block>>>(x)                  k(x), gpulab::launch(grid, block)
    __shared__ float tile[64];             typedef float T[64]; static T& tile = <an allocation of its own>;
    __device__ int total;                  int initial; static int& total = <an allocation that holds a copy>;

Working after the preprocessor means that macros, comments and includes need no thought.
"""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from gpulab.hip.diagnostics import CompileError, Diagnostic
from gpulab.hip.emulator.support import unsupported
from gpulab.hip.tokens import Token, closer, outermost, tokenize

_MEMORY_QUALIFIERS = {"__device__", "__constant__", "__managed__"}
_ATTRIBUTES = {"__attribute__", "alignas", "decltype", "__launch_bounds__", "noexcept"}
_POINTER_QUALIFIERS = {"const", "volatile", "__restrict__", "__restrict"}
# Words before a brace which mean that it may open device code, or no function at all.
_MAYBE_DEVICE = {"__global__", "__device__", "constexpr", "=", ":", "struct", "class", "enum", "union"}
_NEED_THE_HEADER = {"__global__", "__shared__", "<<<", *_MEMORY_QUALIFIERS}


@dataclass
class _Source:
    text: str
    tokens: list[Token]
    replaced: dict[int, str] = field(default_factory=dict)
    appended: dict[int, str] = field(default_factory=dict)
    declared_extern: list[int] = field(default_factory=list)

    def word(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def remove(self, first: int, last: int) -> None:
        self.replaced.update(dict.fromkeys(range(first, last + 1), ""))

    def append(self, index: int, text: str) -> None:
        self.appended[index] = self.appended.get(index, "") + text

    def spelled(self, first: int, last: int) -> str:
        """Those tokens on one line. Neighbours stay together, since `>>` and `+=` are two tokens each."""
        return "".join(
            " " * (self.tokens[i - 1].end != self.tokens[i].start) + self.word(i) for i in range(first, last + 1)
        )

    def find(self, start: int, *words: str) -> int:
        """The next of these words outside any bracket."""
        for i in outermost(self.tokens, start):
            if self.word(i) in words:
                return i
        raise self.error(start - 1, f"expected '{words[0]}' after this")

    def statement_start(self, index: int) -> int:
        while self.word(index - 1) not in ("", ";", "{", "}", ":"):
            index -= 1
        return index

    def error(self, index: int, message: str) -> CompileError:
        token = self.tokens[index]
        return CompileError([Diagnostic(message, Path(token.file), token.line)])

    def result(self) -> str:
        parts, position = [], 0
        for index in sorted(self.replaced.keys() | self.appended.keys()):
            token = self.tokens[index]
            parts += [self.text[position : token.start], self.replaced.get(index, token.text)]
            parts.append(self.appended.get(index, ""))
            position = token.end
        return "".join([*parts, self.text[position:]])


def rewrite(text: str) -> str:
    source = _Source(text, tokenize(text, lambda _, is_system_header: not is_system_header))
    header_at = text.find("gpulab_warp_size")
    for index, token in enumerate(source.tokens):
        if index in source.replaced:
            continue
        if token.text == "<<<" and source.word(index - 1) == "operator":
            continue
        if token.text in _NEED_THE_HEADER and not 0 <= header_at < token.start:
            raise source.error(index, f"{token.text} needs `#include <hip/hip_runtime.h>` above it")
        if token.text in ("__global__", "__device__"):
            _refuse_unsupported(source, index)
        if token.text == "ext_vector_type":  # g++ would ignore it
            raise source.error(index, unsupported("ext_vector_type") + " Use float4 and its relatives.")
        if token.text == "__global__":
            _kernel(source, index)
        elif token.text == "<<<":
            _launch(source, index)
        elif token.text == "__shared__":
            _shared(source, index)
        elif token.text in ("while", "for") and source.word(index + 1) == "(":
            _empty_loop(source, index)
        elif token.text in _MEMORY_QUALIFIERS:
            _device_memory(source, index)
    if header_at >= 0:
        _mark_host_functions(source, bisect(source.tokens, header_at, key=lambda t: t.start), len(source.tokens))
    return source.result()


def _mark_host_functions(source: _Source, start: int, end: int) -> None:
    """hipcc refuses warpSize and threadIdx in host code. A using-directive makes them ambiguous there."""
    head: set[str] = set()
    for i in takewhile(lambda i: i < end, outermost(source.tokens, start)):
        if source.word(i) == "{" and head & {"namespace", "struct", "class", "extern"} and "(" not in head:
            _mark_host_functions(source, i + 1, closer(source.tokens, i))
        elif source.word(i) == "{" and source.word(i - 1) in (")", "const") and not head & _MAYBE_DEVICE:
            body = range(i, closer(source.tokens, i))
            has_lambda = any(source.word(j) == "[" and source.word(j - 1) in ("(", ",", "=", "return") for j in body)
            if not has_lambda and not any(source.word(j) == "__device__" for j in body):
                source.append(i, " using namespace ::gpulab::host_code;")
        head = set() if source.word(i) in ("{", ";") else head | {source.word(i)}


def _refuse_unsupported(source: _Source, index: int) -> None:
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


def _kernel(source: _Source, index: int) -> None:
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


def _pointers(source: _Source, index: int, body: int) -> Iterator[str]:
    """The names of the parameters that are plainly pointers."""
    outer = takewhile(lambda i: i < body, outermost(source.tokens, index))
    lists = [i for i in outer if source.word(i) == "(" and source.word(i - 1) not in _ATTRIBUTES]
    for i in _declared_names(source, lists[0] + 1, closer(source.tokens, lists[0])) if lists else ():
        before = next(j for j in range(i - 1, 0, -1) if source.word(j) not in _POINTER_QUALIFIERS)
        if source.word(before) == "*" and source.word(i).isidentifier() and source.word(i) not in _POINTER_QUALIFIERS:
            yield source.word(i)


def _launch(source: _Source, index: int) -> None:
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


def _declared_names(source: _Source, first: int, end: int) -> Iterator[int]:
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
        elif word.isidentifier() and word not in _ATTRIBUTES and not angles:
            name = i


def _shared(source: _Source, index: int) -> None:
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
    for i in _declared_names(source, first, end):
        name, alias = source.word(i), f"gpulab_lds_{i}"
        source.replaced[i] = alias
        call = f'::gpulab::dynamic_lds("{name}", ::gpulab::element_bytes<{alias}>)'
        if not dynamic:
            shape = f"sizeof({alias}), ::gpulab::element_bytes<{alias}>, ::gpulab::row_elements<{alias}>"
            call = f'::gpulab::static_lds("{name}", {shape})'
        source.append(end, f" static {alias}& {name} = *({alias}*){call};")


def _device_memory(source: _Source, index: int) -> None:
    """The qualifier goes. If it stood on a variable and not on a function, the variable is registered."""
    source.remove(index, index)
    first = source.statement_start(index)
    angles = 0
    for i in outermost(source.tokens, index + 1):
        word = source.word(i)
        angles += (word == "<") - (word == ">")
        is_call = word == "(" and source.word(i - 1) not in _ATTRIBUTES and source.word(i + 1) != "*"
        if word in ("operator", "__shared__") or (is_call and not angles):
            return
        if word in (";", "=", "{", "[") and not angles and source.word(i + 1) != "[":
            break
    words = {source.word(i) for i in range(first, i)}
    if words & {"template", "]"}:  # the last is a lambda
        return
    end = source.find(index + 1, ";")
    if "extern" in words:
        source.declared_extern += _declared_names(source, index + 1, end)
        return
    for j in range(index, i):
        if source.word(j) in _MEMORY_QUALIFIERS:
            source.remove(j, j)
    managed = "true" if "__managed__" in words else "false"
    for j in _declared_names(source, index + 1, end):
        name = source.word(j)
        is_extern = any(source.word(k) == name for k in source.declared_extern)
        moves = not (words & {"const", "constexpr"} or is_extern)
        initial = f"gpulab_initial_{j}" if moves else name
        kind = f"decltype({initial})"
        facts = f'"{name}", &{initial}, sizeof {initial}, ::gpulab::element_bytes<{kind}>, {managed}, {int(moves)}'
        source.replaced[j] = initial
        declaration = f"{kind}& {name} = *({kind}*)" if moves else f"void* const gpulab_constant_{j} = "
        source.append(end, f" static {declaration}::gpulab::device_variable({facts});")


def _empty_loop(source: _Source, index: int) -> None:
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


def _ends_do_loop(source: _Source, index: int) -> bool:
    return any(source.word(i) == "do" and source.find(i + 1, "while") == index for i in range(index))
