"""Chooses num_warps, so that a block gets as many threads at either wave size."""

import triton


def warps_for(elements, each=16):
    """Enough waves that a thread holds `each` elements of the block, within the limit of 1024 threads."""
    lanes = triton.runtime.driver.active.get_current_target().warp_size
    threads = min(elements // each, 1024)
    return max(threads // lanes, 1)
