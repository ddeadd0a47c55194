"""Each kind of bug is found, on its line, and described in useful words."""

from pathlib import Path

import pytest

import gpulab

BUGS = Path(__file__).with_name("bugs.hip")
EXPECTED = {
    "out-of-bounds": {
        "past-end": "thread 31 of block 0 writes out[32], but out holds 32 elements",
        "before-start": "out[-1]",
        "freed": "out after it was freed",
        "null": "null pointer",
        "wild": "far from every allocation",
        "variable-overrun": "table[8], but table holds 8",
        "lds-overrun": "first[32], but first holds 32",
        "dynamic-unsized": "third argument",
        "dynamic-short": "staged[8], but staged holds 8",
        "memcpy-overrun": "out[30 to 33]",
        "by-value-overrun": "in[32 to 35]",
        "half-overrun": "in[64], but in holds 64",
        "long-copy": "256 bytes",
        "freed-twice": "already freed",
        "recursion": "calls deep",
    },
    "misaligned": {"misaligned": "16 bytes at byte 8 of in"},
    "host-access": {
        "host-heap": "host memory",
        "host-stack": "host memory",
        "host-global": "host memory",
        "host-reads": "Host code reads fresh[3]",
        "host-memcpy": "device memory",
        "copy-swapped": "destination comes first",
    },
    "uninitialized-read": {"unwritten": "in[0]", "half-copied": "in[8]", "stale-lds": "block 1 reads kept, which"},
    "race": {
        "between-lanes": "the same wave",
        "between-waves": "another wave",
        "write-after-read": "thread 127 of block 0 writes value",
        "between-blocks": "thread 0 of block 0 reads it",
        "same-sum": "Blocks cannot wait",
        "different-values": "thread 1 of block 0 writes out[0]",
        "atomic-and-read": "atomically updates",
        "no-fence": "partial[0]",
        "narrow-fence": "partial[0]",
        "overlapping-sizes": "bytes 2 to 2 of data",
    },
    "barrier-divergence": {
        "leaves-early": "Only 100 of the 128 threads",
        "two-barriers": "thread 64 waits at line",
        "uneven-rounds": "Only 72 of the 128",
        "wrong-mask": "0xffff.",
    },
    "invalid-launch": {
        "no-blocks": "0 blocks",
        "large-block": "32 x 33 threads",
        "large-grid": "negative",
        "over-bounds": "allow 64 threads",
        "much-lds": "200000 bytes",
        "called": "called like a function",
        "not-a-kernel": "__global__",
    },
    "timeout": {"spins": "100,000 times", "waits": "later block", "huge-launch": "smaller size"},
}


def run_bug(name, arch="gfx1100"):
    return gpulab.run(BUGS, target="cpu", arch=arch, arguments=[name], max_steps=100_000)


@pytest.mark.parametrize("arch", ["gfx1100", "gfx942"])
@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in EXPECTED for name in EXPECTED[kind]])
def test_bug_is_found_on_its_line(kind, name, arch):
    lines = enumerate(BUGS.read_text().splitlines(), 1)
    marked = [number for number, line in lines if name in line.partition("// <- ")[2].split()]
    (finding,) = run_bug(name, arch).findings
    assert (finding.kind, finding.file) == (kind, str(BUGS))
    assert finding.line in marked
    assert EXPECTED[kind][name] in finding.message


def test_the_program_is_clean_without_its_bugs():
    assert run_bug("none").ok


def test_repeats_are_folded_and_findings_repeat_exactly():
    assert run_bug("unwritten").findings[0].times == 32
    assert run_bug("spins").findings == run_bug("spins").findings


def test_a_shuffle_from_an_absent_lane_yields_poison(emulate):
    result = emulate("""
        __global__ void k(float* out) { if (threadIdx.x < 16) out[threadIdx.x] = __shfl_down(1.0f, 1); }
        int main() { float* out = filled(16, 0.f); k<<<1, 32>>>(out); print_sum(out, 15); print_sum(out, 16); }
    """)
    assert result.stdout.split() == ["15", "nan"]
    assert "thread 15 of block 0 shuffles from lane 16" in result.remarks()[0]


@pytest.mark.parametrize(
    ("statement", "words"),
    [("assert(n == 1);", "fails assert(n == 1)"), ("*out = 5 / n;", "division by zero")],
)
def test_a_crash_in_a_kernel_names_its_line(emulate, statement, words):
    result = emulate(f"""#include <cassert>
        __global__ void k(int* out, int n) {{ {statement} }}
        int main() {{ printf("before\\n"); k<<<1, 2>>>(filled(1, 0), 0); printf("after\\n"); }}
    """)
    assert not result.ok and result.stdout == "before\n"
    assert result.report.notes[0].line == 3 and words in result.report.notes[0].message


@pytest.mark.parametrize("loop", ["for (;;);", "do {} while (1);", "int x = 0; do ++x; while (1);", "while (n) {}"])
def test_any_endless_loop_is_counted_in_steps(emulate, loop):
    result = emulate(
        f"__global__ void k(int n) {{ {loop} }}\nint main() {{ k<<<1, 1>>>(1); }}", max_steps=100, seconds=10
    )
    assert [(finding.kind, finding.line) for finding in result.findings] == [("timeout", 2)]


def test_runaway_programs_are_stopped(emulate):
    program = 'int main(int argc, char**) { for (;;) if (argc > 1) puts("again and again"); }'
    assert "printing over 4 MiB" in emulate(program, arguments=["print"]).findings[0].message
    assert emulate(program, seconds=0.3).findings[0].kind == "timeout"


def test_an_oversized_allocation_is_refused(emulate):
    result = emulate("int main() { void* p; puts(hipGetErrorString(hipMalloc(&p, 40ull << 30))); }")
    assert result.stdout == "out of memory\n"
    assert "42,949,672,960 bytes was refused" in result.remarks()[0]


def test_architecture_macros_follow_the_emulated_card(emulate):
    program = """
        #ifdef __GFX9__
        constexpr int LANES = 64;
        #else
        constexpr int LANES = 32;
        #endif
        __global__ void k() { printf("%d %d", LANES, warpSize); }
        int main() { k<<<1, 1>>>(); }
    """
    assert [emulate(program, arch).stdout for arch in ("gfx1100", "gfx90a")] == ["32 32", "64 64"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("__global__ void k(int* p) { *p = __shfl_down_sync(0xffffffff, 1, 1); }", "64-bit"),
        ("__global__ void k() { constexpr int lanes = warpSize; }", "since ROCm 7"),
        ("__global__ void k() { __shared__ float sums[256 / warpSize]; }", "since ROCm 7"),
        ("int blocks() { return 256 / warpSize; }", "only in device code"),
        ("__global__ void k() { __shared__ int total = 0; }", "initial value"),
        ("#include <hip/hip_cooperative_groups.h>", "does not support cooperative groups"),
        ("void f() { hipGraph_t graph; }", "does not support HIP graphs"),
        ("void f() { hipDeviceEnablePeerAccess(1, 0); }", "does not support hipDeviceEnablePeerAccess"),
        ("void f(void** p) { cudaMalloc(p, 4); }", "CUDA's"),
        ('__global__ void k() { asm volatile("s_waitcnt vmcnt(0)"); }', "inline assembly"),
        ("__global__ void k(int** p) { *p = new int; }", "allocating memory inside a kernel"),
        ("float four __attribute__((ext_vector_type(4)));", "ext_vector_type in this position"),
        ("__global__ void k(int* p) { *p = __builtin_amdgcn_readfirstlane(1); }", "AMD's compiler builtins"),
        ("__global__ void k() {} void f() { k<<<1, 1>>(); }", "kernel<<<blocks, threads>>>"),
        ("int x = 1\uff1b", "full-width"),
    ],
)
def test_what_rocm_or_the_emulator_refuses_is_named_on_its_line(emulate, line, words):
    with pytest.raises(gpulab.CompileError) as error:
        emulate(f"{line}\nint main() {{}}")
    assert error.value.diagnostics[0].line == 2
    assert words in str(error.value)
