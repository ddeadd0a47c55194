# The example variant. Yours differs: `gpulab variant my-triton` states it.
import triton
import triton.language as tl

SLOPE = 3
PERIOD = 8
SCALE = 469
FILL = 201


@triton.jit
def masked_rows(x_ptr, out_ptr, cols, row_stride, col_stride, slope, period, scale, fill, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    col = tl.arange(0, BLOCK)
    inside = col < cols
    kept = inside & ((col + slope * row) % period != 1)
    x = tl.load(x_ptr + row * row_stride + col * col_stride, mask=kept, other=float("inf"))
    tl.store(out_ptr + row * cols + col, tl.where(kept, scale * x - tl.min(x), fill), mask=inside)


def solve(x, out):
    rows, cols = x.shape
    masked_rows[(rows,)](x, out, cols, *x.stride(), SLOPE, PERIOD, SCALE, FILL, BLOCK=triton.next_power_of_2(cols))
