"""Ordinary HIP, and the units that the toolkit generates, against AMD's own headers."""

import os
from pathlib import Path

import pytest

import gpulab
from gpulab.hip import exports
from gpulab.hip.isa import cross
from gpulab.hip.sources import with_includes

ORDINARY = Path(__file__).with_name("ordinary.hip").resolve()
ARCHS = [
    "gfx1100",
    *(pytest.param(a, marks=pytest.mark.slow) for a in ("gfx1151", "gfx1201", "gfx90a", "gfx942", "gfx950")),
]


def compiled(source, arch="gfx1100", **options):
    return gpulab.isa(source, arch, compiler="ziglang", **options)


@pytest.mark.parametrize("arch", ARCHS)
def test_ordinary_device_code(arch):
    code = compiled(ORDINARY, arch)
    assert code.kernel("single").count("v_exp_f32") and code.kernel("doubles").count("v_fma_f64")
    assert code.kernel("waves").count("ds_bpermute") == (6 if arch.startswith("gfx9") else 5)
    assert code.kernel("atomics").count("global_atomic") >= 4 and code.kernel("atomics").count("ds_add") == 1
    assert code.kernel("halves").count("v_pk_fma_f16") == 1
    assert code.kernel("scale").count("global_load_b128", "global_load_dwordx4") == 1
    assert "Device-side assertion" in code.assembly and "thread %d has" in code.assembly
    assert "__oclc" not in code.assembly  # the device libraries' settings were folded in


@pytest.mark.slow
def test_ordinary_host_code(tmp_path):
    cross.host_pass(["-c", str(ORDINARY), "-o", "host.o"], tmp_path, ORDINARY, with_includes(ORDINARY))
    assert b"hipLaunchKernel" in (tmp_path / "host.o").read_bytes()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("*x = __shfl_down_sync(0xffffffff, *x, 1);", "64-bit"),
        ("__shared__ float s[warpSize]; *x = s[0];", "warpSize"),
        ("*x = rand();", "rand"),
    ],
    ids=["32-bit mask", "constant warpSize", "host function"],
)
def test_what_rocm_refuses_is_refused_at_its_line(body, words, write):
    with pytest.raises(gpulab.CompileError, match=words) as caught:
        compiled(write(f"__global__ void k(float* x) {{\n{body}\n}}"))
    assert caught.value.diagnostics[0].line == 3


def test_the_precompiled_header_changes_no_meaning(write):
    kernel = "__global__ void k(int* x) { assert(x[threadIdx.x]); }\n"
    with pytest.raises(gpulab.CompileError, match="threadIdx"):
        compiled(write(f"// #include <hip/hip_runtime.h>\n#include <cassert>\n{kernel}", header=False))
    assert compiled(write(f"#include <cassert>\n{kernel}")).kernel().count("global_load") == 1
    early = "#define HIP_DISABLE_WARP_SYNC_BUILTINS\n#include <hip/hip_runtime.h>\n"
    with pytest.raises(gpulab.CompileError, match="__ballot_sync"):
        compiled(write(early + "__global__ void k(int* x) { *x = __ballot_sync(1ull, 1); }", header=False))


def test_an_undefined_device_function_is_named(write):
    with pytest.raises(gpulab.CompileError, match=r"helper\(float\) is declared but never defined"):
        compiled(write("__device__ float helper(float);\n__global__ void k(float* x) { *x = helper(*x); }"))


LIBRARY = """
#include <hip/hip_fp16.h>
extern "C" __global__ void __launch_bounds__(256, 2) kernel(__half* x) { *x = __float2half(1); }
extern "C" __device__ float on_device(float x) { return x; }
extern "C" __host__ __device__ float on_both(float x) { return x; }
extern "C" {
__launch_bounds__(64) __global__ void bounded(float* x) { *x = on_device(*x); }
__device__ __forceinline__ int inlined() { return 1; }
__constant__ float weights[4];
__host__ void solve(const float* in, __half* out, float4 shift, hipStream_t stream, size_t n, int& count) {
  kernel<<<1, 1, 0, stream>>>(out);
}
}
namespace inner { extern "C" bool flag() { return true; } }
void not_c() {}
"""


@pytest.mark.parametrize("name", ["library.hip", "我的 库.hip"])
def test_c_functions_are_found_in_clangs_preprocessed_output(name, write, tmp_path):
    source = write(LIBRARY, name)
    (tmp_path / "scan.hip").write_text(f'#include "{source}"\n')
    unit = tmp_path / "scan.hip"
    cross.host_pass(["-E", "scan.hip", "-o", "scan.ii"], tmp_path, unit, {unit: b"#define NOT_PRECOMPILED"})
    preprocessed = os.fsdecode((tmp_path / "scan.ii").read_bytes())
    assert "__attribute__((global))" in preprocessed
    assert exports.c_functions(preprocessed, [source]) == ["on_both", "solve", "inner::flag"]


@pytest.mark.parametrize("arch", ARCHS)
def test_library_unit_device_pass(arch, write):
    unit = write(exports.library_unit(write(LIBRARY), ["on_both", "solve", "inner::flag"]), "unit.hip", header=False)
    assert [kernel.name for kernel in compiled(unit, arch).kernels] == ["kernel", "bounded"]


def test_library_unit_host_pass(write, tmp_path):
    unit = write(exports.library_unit(write(LIBRARY), ["on_both", "solve", "inner::flag"]), "unit.hip", header=False)
    cross.host_pass(["-fPIC", "-c", str(unit), "-o", "unit.o"], tmp_path, unit, with_includes(unit))
    made = (tmp_path / "unit.o").read_bytes()
    assert all(name in made for name in (b"gpulab_call_solve", b"gpulab_signature_on_both", b"hipMalloc"))
