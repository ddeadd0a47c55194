"""Vector add: each program loads a block of a and a block of b, and stores their sum."""

import triton
import triton.language as tl


@triton.jit
def add(a_ptr, b_ptr, out_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = i < n
    a = tl.load(a_ptr + i, mask=inside)
    b = tl.load(b_ptr + i, mask=inside)
    tl.store(out_ptr + i, a + b, mask=inside)


def solve(a, b, out, *, block=1024):
    n = out.numel()
    add[(triton.cdiv(n, block),)](a, b, out, n, BLOCK=block)
