"""The simulator's launches of the exercise `trace-to-fix`, under the headings of a rocprofv3 trace."""

import torch

import gpulab
from gpulab.language.translating import say
from gpulab.notebook import show_table
from gpulab.notebook.machine_code import can_compile, machine_code

ROWS, COLS = 32, 128
HEADINGS = ["Kernel_Name", "Workgroup_Size", "Grid_Size", "LDS_Block_Size", "Scratch_Size", "executed"]


def dispatches(file, arch):
    """A row for each launch, with a value for each of HEADINGS."""
    image = (torch.arange(ROWS * COLS, dtype=torch.int32) % 64).view(ROWS, COLS)
    module = gpulab.load(file, target="cpu", arch=arch, machine_code=True)
    module.solve(image, torch.zeros_like(image), torch.linspace(0, 1, 64), torch.empty(ROWS, COLS), ROWS, COLS)
    code = machine_code(file, arch)
    rows = []
    for launch in module.report.launches:
        block = " x ".join(map(str, launch.block))
        grid = " x ".join(str(blocks * threads) for blocks, threads in zip(launch.grid, launch.block, strict=True))
        scratch = code.kernel(launch.kernel).scratch_bytes
        rows.append([launch.kernel, block, grid, launch.lds_bytes, scratch, launch.wave_instructions])
    return rows


def show_trace(file, arch="gfx1100"):
    if not can_compile():
        return
    try:
        rows = dispatches(file, arch)
    except gpulab.GpulabError as error:
        say(f"There is no trace, because the program does not run.\n{error}")
        return
    say(f"{ROWS} x {COLS} pixels on the simulator of {arch}. These are counts, and no GPU ran this.\n")
    show_table(HEADINGS, rows)


def show_trace_of_answer(arch="gfx1100"):
    exercise = gpulab.find_exercise("trace-to-fix")
    answers = gpulab.open_answers()
    if answers.text(exercise) is None:
        say("You have no saved answer yet. Edit the exercise's cell and run it, and then run this cell again.")
    else:
        show_trace(answers.path(exercise), arch)
