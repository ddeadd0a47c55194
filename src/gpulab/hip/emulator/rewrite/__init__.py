"""Rewrites preprocessed HIP into plain C++, keeping every line where it was.

    __global__ void k(float* x) { BODY }   void k(float* x) { gpulab::kernel("k", ..., [=] { BODY }); }
    k<<<grid, block>>>(x)                  k(x), gpulab::launch(grid, block)
    __shared__ float tile[64];             typedef float T[64]; static T& tile = <an allocation of its own>;
    __device__ int total;                  int initial; static int& total = <an allocation that holds a copy>;
    using V = T <ext_vector_type(8)>;      using V = gpulab::ExtVector<T, 8>;

Working after the preprocessor means that macros, comments and includes need no thought.
"""

from bisect import bisect

from gpulab.hip.emulator.rewrite.kernels import move_launch, stage_kernel
from gpulab.hip.emulator.rewrite.loops import fill_empty_loop
from gpulab.hip.emulator.rewrite.refusals import mark_host_functions, refuse_unsupported
from gpulab.hip.emulator.rewrite.source import Source
from gpulab.hip.emulator.rewrite.variables import MEMORY_QUALIFIERS, allocate_device_variable, allocate_shared
from gpulab.hip.emulator.rewrite.vectors import VECTOR_ATTRIBUTES, name_vector_type
from gpulab.hip.tokens import tokenize

_NEED_THE_HEADER = {"__global__", "__shared__", "<<<", *VECTOR_ATTRIBUTES, *MEMORY_QUALIFIERS}


def rewrite(text: str) -> str:
    source = Source(text, tokenize(text, lambda _, is_system_header: not is_system_header))
    header_at = text.find("gpulab_warp_size")
    for index, token in enumerate(source.tokens):
        if index in source.replaced:
            continue
        if token.text == "<<<" and source.word(index - 1) == "operator":
            continue
        if token.text in _NEED_THE_HEADER and not 0 <= header_at < token.start:
            raise source.error(index, f"{token.text} needs `#include <hip/hip_runtime.h>` above it")
        if token.text in ("__global__", "__device__"):
            refuse_unsupported(source, index)
        if token.text == "__global__":
            stage_kernel(source, index)
        elif token.text == "<<<":
            move_launch(source, index)
        elif token.text == "__shared__":
            allocate_shared(source, index)
        elif token.text in ("while", "for") and source.word(index + 1) == "(":
            fill_empty_loop(source, index)
        elif token.text in VECTOR_ATTRIBUTES:
            name_vector_type(source, index)
        elif token.text in MEMORY_QUALIFIERS:
            allocate_device_variable(source, index)
    if header_at >= 0:
        mark_host_functions(source, bisect(source.tokens, header_at, key=lambda t: t.start), len(source.tokens))
    return source.result()
