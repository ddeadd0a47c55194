"""The pictures of a trace show what the emulator counted, on cases worked by hand and on random ones."""

import pytest
import torch
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

import gpulab
from gpulab.exercises.catalogue import find_exercise
from gpulab.machine.architectures import ARCHITECTURES
from gpulab.notebook import (
    draw_banks,
    draw_cache_lines,
    draw_lanes,
    last_run,
    show_banks,
    show_cache_lines,
    show_counts,
    show_lanes,
    trace_answer,
    trace_of,
    trace_solve,
)
from gpulab.notebook.access_pictures import bank_passes, cache_lines
from gpulab.notebook.magics import CourseMagics
from gpulab.traces.frames import frame
from gpulab.traces.recording import Recording
from gpulab.traces.timeline import timeline

GATHER = """
template <class T>
__global__ void gather(const T* in, const int* places, T* out) {
  __shared__ T copy[2048];
  int place = places[threadIdx.x];
  if (place >= 0) copy[place] = in[place];  // the access under test
  __syncthreads();
  if (place >= 0) out[threadIdx.x] = copy[place];
}
extern "C" void solve(const float* in, const int* places, float* out, int floats) {
  if (floats == 1) gather<<<1, 64>>>(in, places, out);
  if (floats == 2) gather<<<1, 64>>>((const float2*)in, places, (float2*)out);
  if (floats == 4) gather<<<1, 64>>>((const float4*)in, places, (float4*)out);
}
"""
PROGRAM = """#include <hip/hip_runtime.h>
__global__ void fill(int* out, int rounds) {
  for (int round = 0; round < rounds; ++round)
    if (threadIdx.x < 5) out[threadIdx.x] = round;
}
int main() {
  int* out;
  (void)hipMalloc(&out, 20);
  fill<<<1, 64>>>(out, 2);
  fill<<<1, 64>>>(out, 400);
}
"""


@pytest.fixture(scope="module")
def gather(tmp_path_factory):
    file = tmp_path_factory.mktemp("gather") / "gather.hip"
    file.write_text("#include <hip/hip_runtime.h>" + GATHER)

    def gather(places, floats=1, arch="gfx1100"):
        places = torch.tensor(list(places), dtype=torch.int32)
        return trace_solve(file, torch.ones(8192), places, torch.empty(256), floats, arch=arch)

    return gather


@pytest.fixture
def hip():
    yield CourseMagics(InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))).hip
    InteractiveShell.clear_instance()


def numbers(figure):
    """The lanes written on a picture, by row."""
    rows = {}
    for text in figure.axes[0].texts:
        rows.setdefault(round(text.get_position()[1]), []).append(text.get_text())
    return rows


def test_stride_2_fills_half_of_two_cache_lines(gather):
    figure = draw_cache_lines(gather(range(0, 128, 2)))
    assert "read in: 32 lanes in 2 cache lines, 128 of 256 bytes used" in figure.get_suptitle()
    assert numbers(figure) == {0: [str(lane) for lane in range(16)], 1: [str(lane) for lane in range(16, 32)]}


def test_stride_2_needs_two_passes_in_each_half_of_a_wide_wave(gather):
    figure = draw_banks(gather(range(0, 128, 2), arch="gfx942"))
    assert "4 passes for 2 groups of lanes, so 2 conflicts" in figure.get_suptitle()
    assert [row[0] for row in numbers(figure).values()] == ["0", "16", "32", "48"]


def test_wide_accesses_name_their_scattered_groups(gather):
    labels = [label.get_text() for label in draw_banks(gather(range(64), floats=4)).axes[0].get_yticklabels()]
    assert labels[:2] == ["lanes 0–3, 20–23: pass 1", "lanes 4–7, 16–19: pass 1"]


def test_pictures_say_what_they_leave_out(gather):
    trace = gather(range(0, 2048, 32), arch="gfx942")
    assert draw_cache_lines(trace).axes[0].get_yticklabels()[-1].get_text() == "and 32 more"
    assert draw_banks(trace).axes[0].get_yticklabels()[-1].get_text() == "and 16 more"
    assert "62 conflicts" in draw_banks(trace).get_suptitle()


def test_lanes_that_read_one_word_share_a_pass(write):
    file = write("""
        __global__ void all(float* out) {
          __shared__ float one;
          if (threadIdx.x == 0) one = 1;
          __syncthreads();
          out[threadIdx.x] = one;
        }
        extern "C" void solve(float* out) { all<<<1, 32>>>(out); }
    """)
    trace = trace_solve(file, torch.empty(32))
    assert numbers(draw_banks(trace, trace.accesses(lds=True)["6: read one"])) == {0: ["0+"]}


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("floats", [1, 2, 4])
def test_pictures_agree_with_the_counts(gather, arch, floats):
    places = torch.randperm(400, generator=torch.Generator().manual_seed(floats))[:64] - 40  # some lanes sit out
    trace = gather(places.tolist(), floats, arch)
    assert trace.launch.counts.lds_bank_conflicts > 0
    for step in trace.steps():
        if step.lds:
            assert sum(len(passes) - 1 for _, passes in bank_passes(step, trace.arch)) == step.lds_bank_conflicts
        elif step.offsets:
            assert len(cache_lines(step, trace.arch.cache_line)) == step.global_transactions


def test_counts_by_line(gather, capsys):
    show_counts(gather(range(0, 128, 2)))
    rows = {line.split()[0]: line.split() for line in capsys.readouterr().out.splitlines()}
    assert rows["line"] == ["line", "instructions", "active", "transactions", "used", "conflicts"]
    assert " ".join(rows["6"]) == "6 if (place >= 0) copy[place] = in[place]; 4 100% 4 50% 2"
    assert rows["all"] == ["all", "12", "100%", "8", "75%", "4"]


@pytest.mark.parametrize("show", [show_lanes, show_cache_lines, show_banks])
def test_each_has_a_still_version(gather, hip, show):
    with capture_output() as captured:
        show(gather(range(64)))
    assert [output.data["image/png"][:5] for output in captured.outputs] == ["iVBOR"]


def test_a_cell_is_traced_with_its_own_line_numbers(hip):
    hip("--trace --arch gfx942", PROGRAM)
    axes = draw_lanes(trace_of(last_run())).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["line 5: write out"] * 2
    cells = axes.images[0].get_array()
    assert (cells != cells[0, -1]).any(axis=2).tolist() == [[True] * 5 + [False] * 59] * 2
    long = draw_lanes(trace_of(last_run(), launch=1))
    assert "400 steps, 8% of lanes active (the first 300 are drawn)" in long.get_suptitle()


def test_what_cannot_be_drawn_is_explained(hip):
    with pytest.raises(gpulab.GpulabError, match="Only the emulator can trace"):
        hip("--trace --target amd", PROGRAM)
    hip("--target cpu", PROGRAM)
    with pytest.raises(gpulab.GpulabError, match="kept no trace"):
        trace_of(last_run())
    hip("--trace", PROGRAM)
    with pytest.raises(gpulab.GpulabError, match="numbered 0 to 1"):
        trace_of(last_run(), launch=2)
    trace = trace_of(last_run())
    with pytest.raises(gpulab.GpulabError, match="does not use LDS"):
        show_banks(trace)
    with pytest.raises(gpulab.GpulabError, match="no access to LDS"):
        draw_banks(trace, trace.steps()[0])
    with pytest.raises(gpulab.GpulabError, match=r"Wave 1 .* has no access"):
        draw_lanes(trace, wave=1)


def test_the_saved_answer_replaces_the_starter(answers):
    starter = trace_answer("dot-product")
    assert starter.name == "the starter of dot-product"
    answers.mkdir(exist_ok=True)
    (answers / "dot-product.hip").write_text(find_exercise("dot-product").solution.read_text())
    answer = trace_answer("dot-product")
    assert answer.name == "your answer to dot-product"
    assert answer.launch.counts.atomics < 271 < starter.launch.counts.atomics


def test_a_kernel_keeps_its_colour_across_timelines():
    def recording(**times):
        rows = [{"full_name": name, "start_ns": 0, "end_ns": ns} for name, ns in times.items()]
        return Recording("a test", dispatches=frame("dispatches", rows))

    def colours(figure):
        return {patch.get_label(): patch.get_facecolor() for patch in figure.legends[0].legend_handles}

    both = recording(add=900, scale=100), recording(add=10, scale=100)
    assert colours(timeline(both[0])) != colours(timeline(both[1]))
    first, second = (colours(timeline(each, colours_from=both)) for each in both)
    assert first == second and first["add"] != first["scale"]
