def solve(kernels, gb_per_s, gflop_per_s):
    """`kernels` is a list of (flops, bytes), which run one after another."""
    return {"ms": 0.0, "limits": ["memory" for _ in kernels]}
