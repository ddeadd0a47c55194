"""Times the GEMM with several settings, beside chapter 17's Triton kernel and torch."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial

import tilelang
import torch
from accuracy import worst_error
from gemm import gemm

from gpulab import tritonkit
from gpulab.course import course_root
from gpulab.measure.timer import Timer, interleaved


def job(size, candidates):
    torch.manual_seed(0)
    a, b, out = (torch.randn(size, size, device="cuda").half() for _ in range(3))
    with ThreadPoolExecutor() as pool:
        kernels = pool.map(lambda settings: tilelang.compile(gemm(size, size, size, **settings)), candidates.values())
    calls = {name: partial(kernel, a, b, out) for name, kernel in zip(candidates, kernels, strict=True)}
    triton_gemm = tritonkit.load(course_root() / "part4-triton/17-triton-matmul/kernels/matmul_5_autotuned.py")
    calls["Triton, autotuned"] = partial(triton_gemm.solve, a, b, out)
    calls["torch.matmul"] = partial(torch.matmul, a, b, out=out)

    errors = {}
    for name, call in calls.items():
        out.fill_(torch.nan)
        call()
        errors[name] = worst_error(a, b, out)
    timer = Timer()
    times = interleaved({name: partial(timer.once, call) for name, call in calls.items()})
    return {name: {**asdict(times[name]), "error": errors[name]} for name in calls}
