import triton
import triton.language as tl


@triton.jit
def add_bias(x_ptr, bias_ptr, out_ptr, rows, cols, row_stride, col_stride, TILE: tl.constexpr):
    pass  # one tile


def solve(x, bias, out):
    rows, cols = x.shape
    grid = (triton.cdiv(rows, 32), triton.cdiv(cols, 32))
    add_bias[grid](x, bias, out, rows, cols, x.stride(0), x.stride(1), TILE=32)
