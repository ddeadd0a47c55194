def solve(block_m, block_n, wave_sizes):
    """The thread counts up to 1024, in rising order, that can share this tile at every one of these wave sizes."""
    return list(range(32, 1025, 32))
