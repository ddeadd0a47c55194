import triton
import triton.language as tl


@triton.jit
def add_rmsnorm(x_ptr, r_ptr, w_ptr, h_ptr, out_ptr, cols, eps, BLOCK: tl.constexpr):
    pass  # h = x + r, and out = h / sqrt(mean(h * h) + eps) * w


def solve(x, r, w, h, out, eps):
    rows, cols = x.shape
    add_rmsnorm[(rows,)](x, r, w, h, out, cols, eps, BLOCK=triton.next_power_of_2(cols))
