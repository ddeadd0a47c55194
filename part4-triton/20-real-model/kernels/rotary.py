"""Rotates a token's queries and keys by its position, and puts its keys and values in the cache, in one launch.
The position is read from the GPU's memory, so a graph can replay it."""

import triton
import triton.language as tl


@triton.jit
def rotate(from_ptrs, to_ptrs, real, cos, sin, HALF: tl.constexpr):
    """Element i of a head and element i + HALF are the two coordinates of one point."""
    x, y = tl.load(from_ptrs, mask=real, other=0.0), tl.load(from_ptrs + HALF, mask=real, other=0.0)
    tl.store(to_ptrs, x * cos - y * sin, mask=real)
    tl.store(to_ptrs + HALF, y * cos + x * sin, mask=real)


@triton.jit
def rotate_and_store(q_ptr, k_ptr, v_ptr, cos_ptr, sin_ptr, positions_ptr, out_ptr, keys_ptr, values_ptr,
                     q_row, k_row, v_row, heads, kv_heads, capacity,
                     D: tl.constexpr, HEADS: tl.constexpr):  # fmt: skip
    token, head = tl.program_id(0).to(tl.int64), tl.arange(0, HEADS)[:, None]
    half, whole = tl.arange(0, D // 2)[None, :], tl.arange(0, D)[None, :]
    cos = tl.load(cos_ptr + token * D + half).to(tl.float32)
    sin = tl.load(sin_ptr + token * D + half).to(tl.float32)
    slot = (head * capacity + tl.load(positions_ptr + token)) * D

    mine = head * D + half
    rotate(q_ptr + token * q_row + mine, out_ptr + token * heads * D + mine, head < heads, cos, sin, D // 2)
    rotate(k_ptr + token * k_row + mine, keys_ptr + slot + half, head < kv_heads, cos, sin, D // 2)
    v = tl.load(v_ptr + token * v_row + head * D + whole, mask=head < kv_heads, other=0.0)
    tl.store(values_ptr + slot + whole, v, mask=head < kv_heads)


def solve(q, k, v, cos, sin, positions, out, keys, values):
    """q and out are [tokens, heads, d], k and v [tokens, kv_heads, d], cos and sin [tokens, d], and the caches
    [kv_heads, capacity, d]. Only the tokens of q, k and v may have gaps between them."""
    (tokens, heads, d), (kv_heads, capacity, _) = q.shape, keys.shape
    rotate_and_store[(tokens,)](
        q, k, v, cos, sin, positions, out, keys, values, q.stride(0), k.stride(0), v.stride(0),
        heads, kv_heads, capacity, d, triton.next_power_of_2(heads),
    )  # fmt: skip
