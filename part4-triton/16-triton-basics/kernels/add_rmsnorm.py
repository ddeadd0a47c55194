"""The residual add and RMSNorm in one pass: 16-bit storage, float32 arithmetic, and the row in registers."""

import triton
import triton.language as tl
from waves import warps_for


@triton.jit
def add_rmsnorm(x_ptr, r_ptr, w_ptr, h_ptr, out_ptr, cols, eps, BLOCK: tl.constexpr):
    col = tl.arange(0, BLOCK)
    inside = col < cols
    i = tl.program_id(0).to(tl.int64) * cols + col
    h = tl.load(x_ptr + i, mask=inside, other=0.0) + tl.load(r_ptr + i, mask=inside, other=0.0)
    tl.store(h_ptr + i, h, mask=inside)
    wide = h.to(tl.float32)
    scale = tl.rsqrt(tl.sum(wide * wide) / cols + eps)
    tl.store(out_ptr + i, wide * scale * tl.load(w_ptr + col, mask=inside), mask=inside)


def solve(x, r, w, h, out, eps):
    rows, cols = x.shape
    block = triton.next_power_of_2(cols)
    add_rmsnorm[(rows,)](x, r, w, h, out, cols, eps, BLOCK=block, num_warps=warps_for(block))
