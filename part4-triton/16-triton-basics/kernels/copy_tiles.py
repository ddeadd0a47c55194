"""Copies a matrix with any strides into a contiguous one. Each program takes a tile."""

import triton
import triton.language as tl


@triton.jit
def copy(x_ptr, out_ptr, rows, cols, row_stride, col_stride, TILE: tl.constexpr):
    row = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)[:, None]  # shape (TILE, 1)
    col = tl.program_id(1).to(tl.int64) * TILE + tl.arange(0, TILE)[None, :]  # shape (1, TILE)
    inside = (row < rows) & (col < cols)
    tile = tl.load(x_ptr + row * row_stride + col * col_stride, mask=inside)
    tl.store(out_ptr + row * cols + col, tile, mask=inside)


def solve(x, out, *, tile=64):
    rows, cols = x.shape
    grid = (triton.cdiv(rows, tile), triton.cdiv(cols, tile))
    copy[grid](x, out, rows, cols, x.stride(0), x.stride(1), TILE=tile)
