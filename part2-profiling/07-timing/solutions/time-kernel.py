from statistics import median


def solve(gpu):
    """The usual time of one launch, in milliseconds."""
    for _ in range(5):
        gpu.launch()
    times = []
    for _ in range(21):
        start = gpu.record()
        gpu.launch()
        stop = gpu.record()
        gpu.synchronize()
        times.append(gpu.elapsed_ms(start, stop))
    return median(times)
