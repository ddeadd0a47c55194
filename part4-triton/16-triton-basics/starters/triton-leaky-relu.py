import triton
import triton.language as tl


@triton.jit
def leaky_relu(x_ptr, out_ptr, slope, n, BLOCK: tl.constexpr):
    pass  # offsets, load, choose, store


def solve(x, slope, out):
    n = x.numel()
    leaky_relu[(1,)](x, out, slope, n, BLOCK=1024)  # is one program enough?
