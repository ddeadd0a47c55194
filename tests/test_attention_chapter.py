"""Chapter 15: every rung at the edges of its job, and the launcher's limits."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import gpulab

CHAPTER = Path(__file__).resolve().parents[1] / "part3-kernels/15-attention"
RUNGS = sorted(CHAPTER.glob("kernels/attention_*.hip"))
BEST = RUNGS[-1]
EXERCISES = runpy.run_path(str(CHAPTER / "exercises.py"))


def check_edges(module):
    rng, device = np.random.default_rng(0), module.target.torch_device
    shapes = [(1, [0], 1, 0), (9, [0], 1, 1000), (9, [2], 0, -1000), (17, [17, 3, 40], 1, 0)]
    shapes += [(64, [0], 1, 0), (67, [1], 0, 0), (131, [66], 1, 0)]
    if module.target.gpu:
        shapes += [(1031, [0, 5, 700], 1, 0), (1031, [0, 5, 700], 0, -1000)]
    for n, padding, causal, level in shapes:
        x, (row, key) = EXERCISES["tokens"](rng, len(padding), n, 64, level=level), np.ogrid[:n, :n]
        visible = (np.reshape(padding, (-1, 1, 1)) <= key) & ((key <= row) | (not causal))
        wanted = EXERCISES["attended"](**x, visible=visible)
        q, k, v = (torch.tensor(array, device=device) for array in x.values())
        out = torch.full_like(q, torch.nan)
        module.solve(q, k, v, torch.tensor(padding, dtype=torch.int32, device=device), out, len(padding), n, causal)
        assert (abs(out.cpu().numpy() - wanted.expected) <= wanted.tolerance).all(), (n, padding, causal, level)


@pytest.mark.parametrize("arch", ["gfx1100", "gfx942"])
@pytest.mark.parametrize(
    "rung", [*(pytest.param(rung, marks=pytest.mark.slow) for rung in RUNGS[:-1]), BEST], ids=lambda rung: rung.stem
)
def test_a_rung_is_right_at_the_edges_on_the_emulator(rung, arch):
    check_edges(gpulab.load(rung, target="cpu", arch=arch))


@pytest.mark.needs_gpu
@pytest.mark.parametrize("rung", RUNGS, ids=lambda rung: rung.stem)
def test_a_rung_is_right_at_the_edges_on_the_gpu(rung):
    check_edges(gpulab.load(rung))


@pytest.mark.parametrize(("offset", "n", "words"), [(1, 1, "aligned to 16 bytes"), (0, 2**31 - 1, "too many tokens")])
def test_the_launcher_refuses(offset, n, words, capfd):
    module = gpulab.load(BEST, target="cpu")
    x, out = torch.ones(65)[offset:], torch.zeros(64)
    module.solve(x, x, x, torch.zeros(1, dtype=torch.int32), out, 1, n, 1)
    assert words in capfd.readouterr().err
    assert not module.report.launches


@pytest.mark.needs_gpu
@pytest.mark.parametrize("rung", RUNGS[-2:], ids=lambda rung: rung.stem)
def test_more_than_2_to_the_31_elements(rung):
    heads, n = 2**15 + 1, 1024
    if torch.cuda.mem_get_info()[0] < 24e9:
        pytest.skip("needs 24 GB of free GPU memory")
    x = torch.randn(heads, n, 64, device="cuda")
    out = torch.full_like(x, torch.nan)
    gpulab.load(rung).solve(x, x, x, torch.zeros(heads, dtype=torch.int32, device="cuda"), out, heads, n, 1)
    ends, got = x[[0, -1]].cpu().numpy(), out[[0, -1]].cpu().numpy()
    del x, out
    torch.cuda.empty_cache()
    wanted = EXERCISES["attended"](ends, ends, ends, np.tri(n, dtype=bool))
    assert (abs(got - wanted.expected) <= wanted.tolerance).all()
