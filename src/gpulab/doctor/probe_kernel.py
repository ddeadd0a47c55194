"""The doctor's Triton kernel. Triton reads a kernel's source, so it needs a real file."""

import triton
import triton.language as tl


@triton.jit
def double(x, out, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]  # Triton evaluates annotations
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, 2 * tl.load(x + i, mask=i < n), mask=i < n)
