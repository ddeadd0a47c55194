import triton
import triton.language as tl


@triton.jit
def softmax(x_ptr, out_ptr, cols, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    col = tl.arange(0, BLOCK)
    inside = col < cols
    x = tl.load(x_ptr + row * cols + col, mask=inside, other=-float("inf"))
    weights = tl.exp(x - tl.max(x))
    tl.store(out_ptr + row * cols + col, weights / tl.sum(weights), mask=inside)


def solve(x, out):
    rows, cols = x.shape
    softmax[(rows,)](x, out, cols, BLOCK=triton.next_power_of_2(cols))
