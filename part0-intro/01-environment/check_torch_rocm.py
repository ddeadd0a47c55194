"""Can torch compute on this machine's GPU? Multiplies two matrices there, and checks the product."""

import os
import sys
from pathlib import Path

import torch

# ROCm's torch calls an AMD GPU "cuda" too.
available = torch.cuda.is_available()
device = "cuda" if available else "cpu"
print("torch_version:", torch.__version__)
print("hip_version:", torch.version.hip)
print("cuda_available:", available)
print("device_count:", torch.cuda.device_count())
print("device_name:", torch.cuda.get_device_name() if available else "none")

# Listing a GPU proves little. A matrix product needs kernels that were built for its architecture.
a, b = torch.randn(512, 384), torch.randn(384, 256)
result = a.to(device) @ b.to(device)
expected = a.double() @ b.double()
error = float((result.cpu() - expected).norm() / expected.norm())
print("result_device:", result.device)
print(f"relative_error: {error:.1e}")

has_gpu = Path("/dev/kfd").exists() or Path("/dev/nvidia0").exists()
if not error < 1e-5:
    sys.exit("status: FAIL (the product is wrong)")
if has_gpu and not available and os.environ.get("GPULAB_TARGET") != "cpu":
    sys.exit("status: FAIL (this machine has a GPU, and this torch cannot use it)")
print("status: PASS" if available else "status: PASS (on the CPU)")
