def solve(gpu):
    """The usual time of one launch, in milliseconds."""
    began = gpu.clock_ms()
    gpu.launch()
    return gpu.clock_ms() - began
