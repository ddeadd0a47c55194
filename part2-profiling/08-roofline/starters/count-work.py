def solve(job, m, n, k, size):
    """The job's operations, and the fewest bytes that it can move. Each element has `size` bytes."""
    if job == "add":  # two m x n matrices
        return {"flops": m * n, "bytes": 3 * m * n * size}
    if job == "add bias":  # a vector of n, added to each row of an m x n matrix
        return {"flops": 0, "bytes": 0}
    if job == "matvec":  # an m x n matrix times a vector of n
        return {"flops": 0, "bytes": 0}
    return {"flops": 0, "bytes": 0}  # "matmul": an m x k matrix times a k x n matrix
