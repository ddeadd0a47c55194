"""A beginner's mistakes inside a kernel end with what to try, whatever words this release of Triton has for them."""

import pytest
import torch

import gpulab
from gpulab import tritonkit
from gpulab.tritonkit.advice import advice_for

KERNEL = """\
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, n):
    i = tl.arange(0, 16)
    x = tl.load(x_ptr + i)
    tall = tl.zeros((32, 16), tl.float16)
    {}
"""


@pytest.fixture
def launch(write):
    return lambda line: tritonkit.load(write(KERNEL.format(line), "mine.py", header=False)).kernel[(1,)](
        torch.zeros(16), 16
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("y = x_ptr[i]", "A kernel has no x[i]"),
        ("x_ptr[i] = x", "A kernel has no x[i]"),
        ("y = x[3]", "A kernel has no x[i]"),
        ("y = sum(x)", "tl.sum"),
        ("y = max(x)", "tl.max reduces a block"),
        ("y = tl.maximum(x)", "tl.max and tl.min reduce one"),
        ("y = i < n & i < n", "with the brackets"),
        ("y = torch.where(x > 0, x, x)", "no torch"),
        ("y = tl.arange(0, n)", "`: tl.constexpr`"),
        ("y = tl.arange(0, 10)", "next_power_of_2"),
        ("y = tl.arange(16)", "both ends"),
        ("y = x_ptr * 2.0", "arrives as a pointer"),
        ("tl.store(x, x_ptr + i)", "The pointers come first"),
        ("tl.store(x_ptr, x)", "One pointer goes with one value"),
        ("for j in range(i): pass", "bounds are single numbers"),
        ("y = tall * tl.trans(tall)", "Here tall is (32, 16) of fp16.\nBlocks combine"),
        ("y = tall @ tall", "tl.dot(a, b)"),
        ("y = tl.dot(x, x)", "tl.sum(a * b)"),
        ("y = tl.dot(tall, tall)", "(M, K) and (K, N)"),
        ("y = tl.dot(tall.to(tl.float32), tl.trans(tall))", "a.to(b.dtype)"),
        ("y = tl.load(x_ptr + i[:, None][:, None] + i[None, :])", "the shape (16, 1, 16)"),
    ],
)
def test_a_usual_mistake_has_its_line_and_advice(launch, line, words):
    with pytest.raises(gpulab.KernelError) as caught:
        launch(line)
    (finding,) = caught.value.findings
    assert finding.line == 11 and words in finding.message, finding.message


def test_an_unusual_error_gets_no_guess(launch):
    with pytest.raises(gpulab.KernelError) as caught:
        launch("y = undefined[:, None]")
    assert caught.value.findings[0].message == "NameError: name 'undefined' is not defined"


def test_the_same_error_is_told_apart_by_its_line():
    said = "RuntimeError: Cannot call @triton.jit'd outside of the scope of a kernel"
    assert "triton.cdiv" in advice_for(said, "kernel[(tl.cdiv(n, 8),)](x)")
    assert "needs its grid" in advice_for(said, "kernel(x)  # not tl.cdiv")
