import json
import os
import sys

import pytest

import gpulab
from gpulab.hip.isa import compile, cross, names

TWO_KERNELS = """
#include "helper.h"
template <int N>
__global__ void stage(float* x) {
  __shared__ float tile[N];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = halve(tile[N - 1 - threadIdx.x]);
}
namespace { __global__ void clear(int* x) { *x = 0; } }
void launch(float* x) { stage<256><<<1, 256>>>(x), stage<8192><<<1, 256>>>(x), clear<<<1, 1>>>((int*)x); }
"""


@pytest.fixture
def source(write):
    write("__device__ float halve(float v) { return v * 0.5f; }\n", "我的 kernels/helper.h")
    return write(TWO_KERNELS, "我的 kernels/two.hip")


def test_json_contract(source, cli):
    done = cli("isa", source, "--arch", "gfx942", "--json", "--compiler", "ziglang")
    kernels = {kernel["name"]: kernel for kernel in json.loads(done.stdout)["kernels"]}
    assert done.returncode == 0 and set(kernels) == {"stage<256>", "stage<8192>", "clear"}
    large = kernels["stage<8192>"]
    assert (large["lds_bytes"], large["scratch_bytes"], large["waves_per_simd"]) == (32768, 0, 8)
    assert 0 < large["vgprs"] < 16


def test_instructions_stand_beside_their_source_lines(source):
    code = gpulab.isa(source, "gfx1100", kernel="stage<256>", compiler="ziglang")
    places = {i.opcode: (i.file.name, i.line) for i in code.kernel().instructions if i.file}
    assert places["global_load_b32"] == ("two.hip", 6)
    assert places["s_barrier"] == ("two.hip", 7)  # and not its line in AMD's header
    assert places["v_mul_f32_e32"] == ("helper.h", 2)
    assert any("(helper.h) __device__" in row and row.startswith("   2") for row in str(code).splitlines())


def test_picking_kernels(source, cli):
    code = gpulab.isa(source, "gfx942", compiler="ziglang")
    assert len(code.matching("stage")) == 2 and code.kernel("clear").count("global_store") == 1
    with pytest.raises(gpulab.GpulabError, match="Name one"):
        code.kernel("stage")
    assert "With blocks of 256, its LDS allows 2 waves" in code.summary()
    shown = cli("isa", source, "--arch", "gfx942", "--kernel", "clear").stdout
    assert "s_endpgm" in shown and "stage" not in shown


def test_a_changed_header_or_flag_is_compiled_again(write):
    source = write('#include "size.h"\n__global__ __launch_bounds__(SIZE) void k() {}\n')
    for size in (64, 128):
        write(f"#ifndef SIZE\n#define SIZE {size}\n#endif\n", "size.h", header=False)
        assert gpulab.isa(source, "gfx1100").kernel().max_block_size == size
    assert gpulab.isa(source, "gfx1100", flags=["-DSIZE=32"]).kernel().max_block_size == 32


def test_windows_line_endings_and_a_byte_order_mark(tmp_path):
    source = tmp_path / "k.hip"
    text = "\ufeff#include <hip/hip_runtime.h>\r\n// 清零\r\n__global__ void k(int* x) { *x = 0; }\r\n"
    source.write_bytes(text.encode())
    assert "3  __global__ void k" in str(gpulab.isa(source, "gfx1100"))


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("__global__ void k() {}", ["--arch", "sm_90"], "no AMD architecture 'sm_90'"),
        ("__global__ void k() {}", ["--arch", "gfx1110"], "gfx1110"),
        ("__global__ void scale() {}", ["--kernel", "scal"], "Did you mean scale?"),
        ("__global__ void k() {}", ["--compiler", "gcc"], "Choose from: hipcc, ziglang"),
        ("template <int N> __global__ void k() {}", [], "A template has no code"),
        ("__global__ void k() {\n  oops;\n}", [], "program.hip:3: use of undeclared identifier 'oops'"),
        (
            "__global__ void k(int* x) { __shared__ int s[20000]; s[*x] = 1; __syncthreads(); *x = s[x[1]]; }",
            ["--arch", "gfx942"],
            "k needs 80,000 bytes of LDS, and a block on gfx942 can have 65,536",
        ),
    ],
)
def test_bad_input_is_named(text, options, words, write, cli):
    done = cli("isa", write(text), *options)
    assert done.returncode == 2 and words in done.stderr and "Traceback" not in done.stderr


def test_an_architecture_outside_the_table_gets_the_compilers_figures(write):
    kernel = gpulab.isa(write("__global__ void k() {}"), "gfx1030", compiler="ziglang").kernel()
    assert (kernel.waves_per_simd, kernel.limiter) == (16, None)


def test_no_compiler_at_all(write, monkeypatch):
    monkeypatch.setattr(cross, "missing", lambda: "the package ziglang is not installed")
    monkeypatch.setattr(compile.toolchains, "find_compiler", lambda _: None)
    with pytest.raises(gpulab.GpulabError, match=r"ziglang is not installed.*uv sync"):
        gpulab.isa(write(""), "gfx1100")


@pytest.fixture
def hipcc(source, tmp_path, monkeypatch):
    """A stand-in that records its arguments, knows only gfx942, and answers with doctored assembly."""
    real = gpulab.isa(source, "gfx942", compiler="ziglang").assembly
    script, record = tmp_path / "bin" / "hipcc", tmp_path / "arguments.json"
    script.parent.mkdir()
    (tmp_path / "canned.s").write_text(real.replace("; Occupancy: 8", "; Occupancy: 3"))
    script.write_text(f"""#!{sys.executable}
import json, shutil, sys
if "--version" in sys.argv:
    print("HIP version: 0.0 (stand-in)")
elif "--offload-arch=gfx942" not in sys.argv:
    sys.exit("clang: error: invalid target ID")
else:
    json.dump(sys.argv[1:], open({str(record)!r}, "w"))
    shutil.copy({str(tmp_path / "canned.s")!r}, sys.argv[sys.argv.index("-o") + 1])
""")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
    return record


def test_hipcc_is_used_where_there_is_one(source, hipcc):
    code = gpulab.isa(source, "gfx942", flags=["-DTILE=8"])
    assert "stand-in" in code.compiler and code.kernel("clear").waves_per_simd == 3
    assert {"--cuda-device-only", "-S", "-O3", "-gline-tables-only", "-DTILE=8"} <= set(json.loads(hipcc.read_text()))
    assert compile.steadiest_compiler() == "ziglang"


def test_the_cross_compiler_takes_over_an_architecture_that_hipcc_lacks(source, hipcc):
    assert gpulab.isa(source, "gfx1100").compiler.startswith("ziglang")
    with pytest.raises(gpulab.GpulabError, match="known to hipcc"):
        gpulab.isa(source, "gfx1100", compiler="hipcc")


def test_names_survive_a_missing_demangler(monkeypatch):
    def absent(name):
        raise OSError(name)

    monkeypatch.setattr(names.ctypes, "CDLL", absent)
    assert [names.demangle(s) for s in ("_Z3sumPKfPfi", "_ZN5outer4talkEPKi", "plain")] == [
        "sum",
        "outer::talk",
        "plain",
    ]
