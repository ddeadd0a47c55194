import triton
import triton.language as tl


@triton.jit
def softmax(x_ptr, out_ptr, cols, BLOCK: tl.constexpr):
    pass  # one row


def solve(x, out):
    pass  # launch a program for each row
