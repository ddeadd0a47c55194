import triton
import triton.language as tl


@triton.jit
def masked_rows(x_ptr, out_ptr, cols, BLOCK: tl.constexpr):
    pass  # your kernel goes here, with any more arguments that it needs


def solve(x, out):
    rows, cols = x.shape
    masked_rows[(rows,)](x, out, cols, BLOCK=triton.next_power_of_2(cols))
