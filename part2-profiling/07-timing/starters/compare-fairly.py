from statistics import median


def once(gpu, name):
    start = gpu.record()
    gpu.launch(name)
    stop = gpu.record()
    gpu.synchronize()
    return gpu.elapsed_ms(start, stop)


def solve(gpu):
    """How many times faster "new" is than "old"."""
    old = [once(gpu, "old") for _ in range(30)]
    new = [once(gpu, "new") for _ in range(30)]
    return median(old) / median(new)
