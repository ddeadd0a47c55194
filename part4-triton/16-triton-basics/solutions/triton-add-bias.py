import triton
import triton.language as tl


@triton.jit
def add_bias(x_ptr, bias_ptr, out_ptr, rows, cols, row_stride, col_stride, TILE: tl.constexpr):
    row = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    col = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    inside = (row < rows) & (col < cols)
    x = tl.load(x_ptr + row * row_stride + col * col_stride, mask=inside)
    bias = tl.load(bias_ptr + col, mask=col < cols)
    tl.store(out_ptr + row * cols + col, x + bias, mask=inside)


def solve(x, bias, out):
    rows, cols = x.shape
    grid = (triton.cdiv(rows, 32), triton.cdiv(cols, 32))
    add_bias[grid](x, bias, out, rows, cols, x.stride(0), x.stride(1), TILE=32)
