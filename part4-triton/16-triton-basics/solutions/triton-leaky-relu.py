import triton
import triton.language as tl


@triton.jit
def leaky_relu(x_ptr, out_ptr, slope, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + i, mask=i < n)
    tl.store(out_ptr + i, tl.where(x > 0, x, slope * x), mask=i < n)


def solve(x, slope, out):
    n = x.numel()
    leaky_relu[(triton.cdiv(n, 1024),)](x, out, slope, n, BLOCK=1024)
