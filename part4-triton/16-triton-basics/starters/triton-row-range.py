import triton
import triton.language as tl


@triton.jit
def row_range(x_ptr, out_ptr, cols, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    col = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * cols + col, mask=col < cols)
    tl.store(out_ptr + row, tl.max(x) - tl.min(x))


def solve(x, out):
    rows, cols = x.shape
    row_range[(rows,)](x, out, cols, BLOCK=triton.next_power_of_2(cols))
