"""Chapter 16's own kernels, on the shapes that its lesson and benchmarks do not reach."""

import pytest
import torch

import gpulab
from gpulab import tritonkit

DEVICE = gpulab.target().torch_device


@pytest.fixture
def kernels(root):
    return lambda name: tritonkit.load(root / f"part4-triton/16-triton-basics/kernels/{name}.py")


@pytest.mark.parametrize("shape", [(1, 1), (37, 100), (3, 4099), (3, 50_257)])
def test_softmax_of_any_shape(kernels, shape):
    x = 3 * torch.randn(shape, device=DEVICE) + torch.linspace(-1000, 1000, shape[0], device=DEVICE)[:, None]
    x[0, : shape[1] // 2] = -torch.inf  # in a long row, whole pieces
    out = torch.full_like(x, torch.nan)
    kernels("softmax_2_any_shape").solve(x, out)
    torch.testing.assert_close(out.double(), x.double().softmax(1), rtol=1e-4, atol=1e-37)


@pytest.mark.parametrize(("arch", "warps"), [("gfx1100", [1, 8, 32]), ("gfx942", [1, 4, 16])])
def test_warps_follow_the_wave_size(kernels, arch, warps):
    with tritonkit.pretend(arch):
        assert [kernels("waves").warps_for(size) for size in (64, 4096, 65536)] == warps
