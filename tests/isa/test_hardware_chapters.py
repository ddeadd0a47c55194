"""The emulator counts accesses as written. What chapters 3 to 5 say and budget must hold in real machine code too."""

import re

import pytest

import gpulab
from gpulab.hip.isa.compile import available_compilers
from gpulab.machine.architectures import CHECKED_ARCHS

pytestmark = [
    pytest.mark.skipif(not available_compilers(), reason="no AMD compiler here"),
    pytest.mark.parametrize("arch", CHECKED_ARCHS),
]


@pytest.fixture
def code(root, arch):
    def code(file):
        return [each.text for each in gpulab.isa(root / "part1-arch" / file, arch).kernel().instructions]

    return code


def widths(code, prefix):
    """The bytes a lane of each such instruction, in either family's spelling."""
    found = [re.search(r"_(?:b(\d+)|dword(?:x(\d))?) ", text) for text in code if text.startswith(prefix)]
    return [int(match[1]) // 8 if match[1] else 4 * int(match[2] or 1) for match in found]


@pytest.mark.parametrize("file", ["scale-rows", "split-channels"])
def test_the_compiler_does_not_rescue_a_strided_starter(code, file):
    assert set(widths(code(f"04-memory/starters/{file}.hip"), "global_")) == {4}


@pytest.mark.parametrize("file", ["solutions/split-channels", "solutions/fix-slice", "kernels/scale_3_float4"])
def test_a_float4_is_one_load(code, file):
    assert widths(code(f"04-memory/{file}.hip"), "global_load").count(16) == 1


def test_merged_stores_leave_the_long_runs_over_budget(code):
    widest = max(widths(code("03-wavefronts/starters/repeat-values.hip"), "global_store"))
    assert 8 * 8000 * 4 // widest > 12_000


@pytest.mark.parametrize("rung", ["2_tiled", "3_padded", "4_swizzled", "5_large_tiles"])
def test_the_tile_is_used_a_word_at_a_time(code, rung):
    assert set(widths(code(f"05-lds/kernels/transpose_{rung}.hip"), "ds_")) == {4}


def test_only_the_last_rung_loads_everything_before_it_waits(code):
    def loads_and_waits(rung):
        texts = code(f"05-lds/kernels/transpose_{rung}.hip")
        return "".join("L" if "global_load" in text else "w" if "vmcnt" in text else "" for text in texts)

    assert loads_and_waits("3_padded") == "Lw" * 4
    assert loads_and_waits("5_large_tiles").startswith("L" * 8)
