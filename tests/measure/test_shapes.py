import pytest

import gpulab
from gpulab.measure.ladder import find_benchmark
from gpulab.measure.shapes import time_at

SOFTMAX = find_benchmark("softmax")
BEST = {"best": SOFTMAX.folder / list(SOFTMAX.rungs.values())[-1]}


@pytest.mark.parametrize("shape", [{"rows": 8}, {"rows": 8, "columns": 8}, {"rows": 8, "cols": 8, "n": 8}])
def test_other_sizes_than_the_benchmarks_are_refused(shape):
    with pytest.raises(gpulab.GpulabError, match="sizes of softmax are rows, cols"):
        time_at(SOFTMAX, BEST, **shape)


def test_the_emulator_does_not_time(monkeypatch):
    monkeypatch.setenv("GPULAB_TARGET", "cpu")
    with pytest.raises(gpulab.GpulabError, match="needs a GPU"):
        time_at(SOFTMAX, BEST, rows=8, cols=8)


@pytest.mark.needs_gpu
def test_a_rung_and_torch_are_timed_at_the_shape():
    run = time_at(SOFTMAX, BEST, cols=301, rows=7)
    assert list(run) == ["rows", "cols", "ms", "torch_ms"] and (run["rows"], run["cols"]) == (7, 301)
    assert run["ms"]["best"] > 0 and run["torch_ms"] > 0


@pytest.mark.needs_gpu
def test_a_wrong_rung_is_named(write):
    lazy = write('extern "C" void solve(const float*, float*, int, int) {}')
    with pytest.raises(gpulab.GpulabError, match="rung lazy: its output is wrong"):
        time_at(SOFTMAX, {**BEST, "lazy": lazy}, rows=7, cols=301)
