import random

import pytest

import gpulab
from gpulab.hip.isa.occupancy import occupancy
from gpulab.machine.architectures import ARCHITECTURES


def probe(index, bounds, vgprs, sgprs, lds_bytes):
    """A kernel that claims the given registers by naming the last of each kind as overwritten."""
    lds = f'__shared__ char lds[{lds_bytes}]; asm volatile("" :: "v"(lds));' if lds_bytes else ""
    return f'__global__ {bounds} void k{index}() {{ {lds} asm volatile("" ::: "v{vgprs - 1}", "s{sgprs - 1}"); }}\n'


def random_probes(arch, bounds):
    rng = random.Random(arch)
    for index in range(300):
        size = rng.choice([32, 64, 96, 128, 192, 256, 320, 512, 768, 1024, rng.randint(1, 1024)])
        # The compiler lets a kernel have only as many registers as leave room for one whole block.
        vgprs = rng.choice([v for v in range(1, 257) if occupancy(arch, v, 0, size).blocks])
        lds_bytes = rng.choice([0, 4 * rng.randint(1, 2048), 4 * rng.randint(1, 16384), 1024 * rng.randint(1, 64)])
        vgprs = rng.choice([vgprs, min(vgprs, rng.randint(1, 80))])
        yield size, probe(index, bounds.format(size), vgprs, rng.choice([16, 60, 94, 95, 100]), lds_bytes)


@pytest.mark.parametrize(
    "arch", [a if a in ("gfx1100", "gfx942") else pytest.param(a, marks=pytest.mark.slow) for a in ARCHITECTURES]
)
@pytest.mark.parametrize(
    "bounds",
    ["__attribute__((amdgpu_flat_work_group_size({0}, {0})))", "__launch_bounds__({0})"],
    ids=["exact size", "upper bound"],
)
def test_agrees_with_the_compiler(arch, bounds, write):
    sizes, texts = zip(*random_probes(arch, bounds), strict=True)
    code = gpulab.isa(write("".join(texts)), arch, compiler="ziglang")
    stated = [int(line.split()[-1]) for line in code.assembly.splitlines() if line.startswith("; Occupancy:")]
    ours = [k.occupancy(size if "flat" in bounds else None) for k, size in zip(code.kernels, sizes, strict=True)]
    assert [kernel.waves_per_simd for kernel in code.kernels] == stated
    assert [
        (k, found) for k, found in zip(code.kernels, ours, strict=True) if found.waves_per_simd != k.waves_per_simd
    ] == []
    assert {found.limiter for found in ours} >= {"wave slots", "VGPRs", "LDS"}


@pytest.mark.parametrize(
    ("arguments", "waves", "limiter", "blocks"),
    [
        (("gfx1100", 96), 16, "wave slots", 8),
        (("gfx1100", 97), 12, "VGPRs", 6),  # rounded up to 120
        (("gfx942", 65), 7, "VGPRs", 7),
        (("gfx942", 32, 16384), 4, "LDS", 4),
        (("gfx1100", 32, 16384), 16, "wave slots", 8),  # a WGP has 128 KiB
        (("gfx942", 32, 0, 768), 6, "block size", 2),
        (("gfx942", 32, 0, 256, 102), 7, "SGPRs", 7),
    ],
)
def test_cases_worked_by_hand(arguments, waves, limiter, blocks):
    found = occupancy(*arguments)
    assert (found.waves_per_simd, found.limiter, found.blocks) == (waves, limiter, blocks)


def test_registers_that_leave_room_for_part_of_a_block():
    found = occupancy("gfx942", 80, 0, 1024)
    assert (found.waves_per_simd, found.blocks, found.waves_in_whole_blocks) == (6, 1, 4)


@pytest.mark.parametrize(("options", "words"), [({"lds_bytes": 65537}, "65,536"), ({"block_size": 0}, "block_size")])
def test_impossible_resources_are_refused(options, words):
    with pytest.raises(gpulab.GpulabError, match=words):
        occupancy("gfx942", 32, **options)
