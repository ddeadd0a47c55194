"""What the launchers share: which GPU this is, the order of the programs, and what the kernels cannot handle."""

import torch
import triton
import triton.language as tl


def family():
    target = triton.runtime.driver.active.get_current_target()
    if target.backend == "hip":
        return "CDNA" if target.warp_size == 64 else "RDNA"
    return "H100" if target.arch == 90 else "NVIDIA"


def banded_grid(all_heads, blocks):
    """Axis 0 changes fastest. So a band of up to eight heads is worked through together, and then the next band."""
    band = max(size for size in range(1, 9) if all_heads % size == 0)
    return band, blocks, all_heads // band


@triton.jit
def my_head_and_block():
    """In a banded grid. The last block of queries has the most keys to visit, and goes first."""
    return tl.program_id(2) * tl.num_programs(0) + tl.program_id(0), tl.num_programs(1) - 1 - tl.program_id(1)


def check_tensors(q, k, v, out, causal):
    shapes = ", ".join(f"{name} is {list(x.shape)}" for name, x in {"q": q, "k": k, "v": v, "out": out}.items())
    if q.ndim != 4 or k.ndim != 4 or (v.shape, out.shape) != (k.shape, q.shape) or q.shape[::3] != k.shape[::3]:
        raise ValueError(f"q and out must be [batch, heads, queries, d], k and v [batch, kv_heads, keys, d]: {shapes}.")
    if q.numel() == 0 or k.numel() == 0:
        raise ValueError(f"No tensor may be empty: {shapes}.")
    if q.shape[1] % k.shape[1]:
        raise ValueError(f"q's heads must be a multiple of k's: {shapes}.")
    if q.shape[3] not in (16, 32, 64, 128):
        raise ValueError(f"d must be 16, 32, 64 or 128, not {q.shape[3]}.")
    if causal and q.shape[2] > k.shape[2]:
        raise ValueError(f"With a causal mask, there must be a key for every query: {shapes}.")
    if {q.dtype, k.dtype, v.dtype} not in ({torch.float16}, {torch.bfloat16}):
        raise ValueError(f"q, k and v must all be float16 or all bfloat16, not {q.dtype}, {k.dtype} and {v.dtype}.")
    if any(x.stride(3) != 1 or x.shape[2] * x.stride(2) >= 2**31 for x in (q, k, v, out)):
        raise ValueError("The last axis of each tensor must have stride 1, and one head must span under 2^31 elements.")
