def can_share(block_m, block_n, threads, wave_size):
    if threads % wave_size:
        return False
    waves = threads // wave_size
    grids = [(down, waves // down) for down in range(1, waves + 1) if waves % down == 0]
    return any(block_m % (16 * down) == 0 and block_n % (16 * across) == 0 for down, across in grids)


def solve(block_m, block_n, wave_sizes):
    """The thread counts up to 1024, in rising order, that can share this tile at every one of these wave sizes."""
    return [
        threads for threads in range(1, 1025) if all(can_share(block_m, block_n, threads, size) for size in wave_sizes)
    ]
