def solve(job, m, n, k, size):
    """The job's operations, and the fewest bytes that it can move. Each element has `size` bytes."""
    if job == "add":
        return {"flops": m * n, "bytes": 3 * m * n * size}
    if job == "add bias":
        return {"flops": m * n, "bytes": (2 * m * n + n) * size}
    if job == "matvec":
        return {"flops": 2 * m * n, "bytes": (m * n + n + m) * size}
    return {"flops": 2 * m * n * k, "bytes": (m * k + k * n + m * n) * size}
