"""Softmax, rung 1: a program holds its whole row, so each element is read once and written once."""

import triton
import triton.language as tl


@triton.jit
def softmax(x_ptr, out_ptr, cols, BLOCK: tl.constexpr):
    start = tl.program_id(0).to(tl.int64) * cols
    col = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + start + col, mask=col < cols, other=-float("inf"))
    powers = tl.exp(x - tl.max(x))
    tl.store(out_ptr + start + col, powers / tl.sum(powers), mask=col < cols)


def solve(x, out, *, num_warps=4):
    rows, cols = x.shape
    softmax[(rows,)](x, out, cols, BLOCK=triton.next_power_of_2(cols), num_warps=num_warps)
