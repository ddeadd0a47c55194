"""Prints, as JSON, how fast host memory reaches the GPU: the median GB/s of 15 copies of 64 MiB."""

import json
import statistics
import time

import torch

import gpulab

BYTES = 2**26


def copy_speed(device, pinned):
    source = torch.empty(BYTES, dtype=torch.uint8, pin_memory=pinned).fill_(1)
    destination = source.to(device)
    seconds = []
    for _ in range(15):
        start = time.perf_counter()
        destination.copy_(source)
        torch.cuda.synchronize(device)
        seconds.append(time.perf_counter() - start)
    return BYTES / statistics.median(seconds) / 1e9


def copy_speeds(device):
    return {"pageable": copy_speed(device, pinned=False), "pinned": copy_speed(device, pinned=True)}


if __name__ == "__main__":
    if gpulab.target().gpu is None:
        raise SystemExit("There is no GPU to copy to.")
    print(json.dumps(copy_speeds(gpulab.target().torch_device)))
