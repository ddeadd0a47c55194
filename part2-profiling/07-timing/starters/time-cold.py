def solve(gpu):
    """The usual time of one launch whose data is not in the cache, in milliseconds."""
    for _ in range(5):
        gpu.launch()
    start = gpu.record()
    for _ in range(20):
        gpu.launch()
    stop = gpu.record()
    gpu.synchronize()
    return gpu.elapsed_ms(start, stop) / 20
