"""Run a command as if on a smaller card: `python scripts/with_gpu_memory.py 8 pytest -n0 part3-kernels`.

This process holds all of the GPU's memory but that many GB, which the command's processes share, contexts included.
"""

import argparse
import subprocess
import sys

import torch


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gigabytes", type=float)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    if not arguments.command:
        parser.error("name a command to run")
    if not torch.cuda.is_available():
        parser.error("torch finds no GPU")
    spare = max(0, torch.cuda.mem_get_info()[0] - int(arguments.gigabytes * 1e9))
    held = torch.empty(spare, dtype=torch.uint8, device="cuda")
    print(f"Holding {len(held) / 1e9:.1f} GB, which leaves {torch.cuda.mem_get_info()[0] / 1e9:.2f} GB.", flush=True)
    return subprocess.run(arguments.command).returncode


if __name__ == "__main__":
    sys.exit(main())
