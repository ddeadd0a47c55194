"""Matmul, rung 5: the first call at each shape times this family's configurations, and keeps the fastest."""

import matmul_4_grouped
import torch
import triton
from configurations import CONFIGS, family

matmul = triton.autotune(configs=CONFIGS[family()], key=["m", "n", "k"])(matmul_4_grouped.matmul)


def sizes(a, b, out):
    """m, n and k. A kernel sees only pointers, so whatever it cannot handle has to be refused here."""
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[0] or out.shape != (len(a), b.shape[1]):
        raise ValueError(f"{list(a.shape)} times {list(b.shape)} does not give {list(out.shape)}.")
    if a.dtype != b.dtype or a.dtype not in (torch.float16, torch.bfloat16):
        raise ValueError(f"a and b must both be float16 or both bfloat16, not {a.dtype} and {b.dtype}.")
    if not out.is_contiguous():
        raise ValueError("out must be contiguous.")
    if any((len(x) - 1) * x.stride(0) + (x.shape[1] - 1) * x.stride(1) >= 2**31 for x in (a, b, out)):
        raise ValueError("The offsets are 32-bit, so each matrix must span fewer than 2^31 elements.")
    return *out.shape, len(b)


def one_program_a_tile(m, n):
    """The grid depends on the configuration, so it is a function, which Triton calls with the launch's arguments."""
    return lambda chosen: (triton.cdiv(m, chosen["BLOCK_M"]) * triton.cdiv(n, chosen["BLOCK_N"]),)


def solve(a, b, out):
    m, n, k = sizes(a, b, out)
    matmul[one_program_a_tile(m, n)](a, b, out, m, n, k, *a.stride(), *b.stride(), GROUP=8)
