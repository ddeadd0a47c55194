"""Chapter 14: every rung on awkward shapes, rung 6 with other tile sizes, and matrices past 2^31 elements."""

import runpy
from pathlib import Path

import pytest
import torch

import gpulab

CHAPTER = Path(__file__).resolve().parents[1] / "part3-kernels/14-gemm"
*FLOAT_RUNGS, MATRIX_CORES = sorted(CHAPTER.glob("kernels/gemm_*.hip"))
SHAPES = [(0, 4, 4), (4, 0, 4), (3, 4, 0), (1, 1, 1), (5, 132, 12), (131, 7, 19), (66, 65, 33)]
each_rung = pytest.mark.parametrize("rung", FLOAT_RUNGS, ids=lambda path: path.stem)
load_with_sizes = runpy.run_path(str(CHAPTER / "experiments.py"))["load_with_sizes"]


def check(module, m, n, k, dtype=torch.float32, offset=0):
    """Whole numbers, so the product is exact. With an offset, no matrix starts on a multiple of 16 bytes."""
    device = module.target.torch_device
    a, b, c = (
        torch.randint(1, 9, (rows * cols + offset,), device=device, dtype=kind)[offset:].view(rows, cols)
        for rows, cols, kind in [(m, k, dtype), (k, n, dtype), (m, n, torch.float32)]
    )
    module.solve(a, b, c, m, n, k)
    assert torch.equal(c, a.float() @ b.float()), (m, n, k)


@each_rung
@pytest.mark.parametrize("options", [{}, {"target": "cpu", "arch": "gfx942"}], ids=["own target", "64 lanes"])
def test_any_shape_and_any_address(rung, options):
    module = gpulab.load(rung, **options)
    for shape in SHAPES:
        check(module, *shape)
    check(module, 8, 8, 8, offset=1)


@pytest.mark.parametrize("arch", ["gfx1100", "gfx1201", "gfx942"])
def test_matrix_cores_on_any_shape(arch):
    module = gpulab.load(MATRIX_CORES, target="cpu", arch=arch)
    for shape in SHAPES:
        check(module, *shape, dtype=torch.float16)


@pytest.mark.parametrize("sizes", [(4, 4, 4, 4, 4), (24, 48, 12, 12, 4), (128, 32, 16, 4, 8)], ids=str)
def test_other_tile_sizes_are_right(sizes):
    module = load_with_sizes(sizes)
    for shape in SHAPES:
        check(module, *shape)


@pytest.mark.parametrize(
    ("sizes", "words"),
    [((128, 128, 8, 6, 8), "whole quads"), ((128, 128, 8, 4, 4), "as many quads"), ((128, 128, 32, 8, 8), "48 KiB")],
)
def test_inadmissible_tile_sizes_do_not_compile(sizes, words):
    with pytest.raises(gpulab.CompileError, match=words):
        load_with_sizes(sizes, target="cpu")


@pytest.mark.parametrize(("m", "n", "k"), [(2**24 + 3, 4, 132), (4, 2**24 + 3, 132), (2**16 + 1, 2**15 + 4, 4)])
def test_the_best_rung_indexes_past_2_to_the_31(m, n, k):
    if not gpulab.target().gpu or torch.cuda.mem_get_info()[0] < 24 << 30:
        pytest.skip("needs a GPU with 24 GiB free")
    a, b, c = (torch.empty(shape, device="cuda").random_(1, 9) for shape in [(m, k), (k, n), (m, n)])
    gpulab.load(FLOAT_RUNGS[-1]).solve(a, b, c, m, n, k)
    assert torch.equal(c[-200:, -200:], a[-200:] @ b[:, -200:].contiguous())
    del a, b, c
    torch.cuda.empty_cache()
