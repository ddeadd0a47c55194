"""The pictures of chapter 3."""

import numpy as np
from matplotlib.colors import to_rgba

from gpulab.machine.architectures import architecture
from gpulab.notebook.boxes import box
from gpulab.notebook.figures import BLUE, GREEN, GREY, ORANGE, PALE, PALETTE, SKY, new_figure


def compute_units():
    figure = new_figure(11, 3.9)
    for axes, name, units, adders, lds in zip(
        figure.subplots(1, 2), ["gfx1100", "gfx942"], [2, 1], [32, 16], ["128 KiB", "64 KiB"], strict=True
    ):
        arch = architecture(name)
        box(axes, -0.15, -0.15, 8.3, 5.4, "white", edge=GREY)
        for unit in range(units):
            box(axes, unit * 4 + 0.03, 0, 8 / units - 0.06, 4.3, PALE)
            axes.text((unit + 0.5) * 8 / units, 0.3, "compute unit", ha="center", va="center")
        for x in np.arange(4) * 2 + 0.15:
            box(axes, x, 0.6, 1.7, 1.5, to_rgba(SKY, 0.6))
            axes.text(x + 0.85, 1.0, f"SIMD\n{adders} adders", ha="center", va="center", fontsize=9)
            for adder in range(adders):
                box(axes, x + 0.05 + adder % 16 * 0.1, 1.5 + adder // 16 * 0.25, 0.1, 0.22, BLUE)
            registers = f"registers for\nup to {arch.waves_per_simd} waves\nof {arch.wave_size} lanes"
            box(axes, x, 2.15, 1.7, 2, to_rgba(GREEN, 0.35), registers, 8.5)
        box(axes, 0.03, 4.4, 7.94, 0.7, to_rgba(ORANGE, 0.45), f"LDS, {lds} (chapter 5)")
        whole = "workgroup processors" if units == 2 else "compute units"
        axes.set_title(f"{arch.card} ({arch.family}, {name})\none of {arch.compute_units // units} {whole}", size=11)
        axes.set(xlim=(-0.3, 8.3), ylim=(5.4, -0.3))
        axes.axis("off")
    return figure


def block_and_waves(width, height, wave_size):
    threads = width * height
    waves = -(-threads // wave_size)
    figure = new_figure(10, 5)
    block, cut = figure.subplots(2, 1)
    for t in range(waves * wave_size):
        wave, lane = divmod(t, wave_size)
        colour = to_rgba(PALETTE[wave % len(PALETTE)], 0.45)
        if t < threads:
            box(block, t % width - 0.5, t // width - 0.5, 1, 1, colour, t, 7.5)
        label = t if t < threads and (wave_size == 32 or lane % 8 == 0) else ""
        box(cut, lane - 0.5, wave - 0.5, 1, 1, colour if t < threads else PALE, label, 7)
    block.set(xlim=(-0.5, 31.5), ylim=(7.5, -0.5), xticks=range(0, width, 4), yticks=range(height))
    block.set(ylabel="threadIdx.y", title=f"as you see it: dim3({width}, {height}), with threadIdx.x across")
    cut.set(xlim=(-0.5, wave_size - 0.5), ylim=(7.5, -0.5), xticks=range(0, wave_size, 8), yticks=range(waves))
    cut.set(ylabel="wave", title=f"as it runs, with lanes across. Empty lanes: {waves * wave_size - threads}")
    for axes in (block, cut):
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=8, labeltop=True, labelbottom=False)
    return figure


def registers():
    lanes, x = range(8), [5, 1, 7, 3, 0, 9, 2, 6]
    rows = [("v0: threadIdx.x", lanes), ("v1: x", x), ("exec, after if (x < lowest)", [int(v < 4) for v in x])]
    figure = new_figure(8.5, 2.6)
    axes = figure.subplots()
    for y, (name, values) in enumerate(rows):
        axes.text(-0.2, y + 0.45, name, ha="right", va="center", family="monospace")
        for lane, value in enumerate(values):
            colour = to_rgba(SKY, 0.6) if y < 2 else to_rgba(ORANGE, 0.6) if value else PALE
            box(axes, lane, y, 1, 0.9, colour, value, 10)
        axes.text(8.2, y + 0.45, "...", va="center")
    axes.text(-0.2, 3.45, "s0: lowest", ha="right", va="center", family="monospace")
    box(axes, 0, 3, 8.6, 0.9, to_rgba(GREEN, 0.35), "4, once for the whole wave", 10)
    for lane in lanes:
        axes.text(lane + 0.5, -0.15, f"lane {lane}", ha="center", color=GREY, fontsize=9)
    axes.set(xlim=(-3.9, 8.8), ylim=(4, -0.6))
    axes.axis("off")
    return figure


def ballot_and_places(lane):
    """A wave of 16 lanes, to fit the page."""
    x = np.array([3, -1, -4, 1, 5, -9, 2, -6, -5, -3, 5, 8, -9, 7, -9, 3])
    votes, below = x > 0, np.arange(len(x)) < lane
    place = int((votes & below).sum())
    figure = new_figure(10, 3.5)
    axes = figure.subplots()
    for y, name in enumerate(["x", "votes", "(1ull << lane) - 1", "both", "", "out"]):
        axes.text(-0.2, y + 0.45, name, ha="right", va="center", family="monospace")
    for i, value in enumerate(x):
        axes.text(i + 0.5, -0.2, i, ha="center", color=GREY, fontsize=9)
        box(axes, i, 0, 1, 0.9, to_rgba(ORANGE, 0.7) if i == lane else PALE, value, 10)
        for y, bits in enumerate([votes, below, votes & below], 1):
            box(axes, i, y, 1, 0.9, to_rgba(SKY, 0.7) if bits[i] else PALE, int(bits[i]), 10)
    for i, value in enumerate(x[votes]):
        box(axes, i, 5, 1, 0.9, to_rgba(ORANGE, 0.7) if votes[lane] and i == place else PALE, value, 10)
    if votes[lane]:
        axes.annotate("", (place + 0.5, 5), (lane + 0.5, 3.95), arrowprops={"arrowstyle": "->", "color": GREY})
    outcome = f"so it stores out[{place}]" if votes[lane] else "but it voted no, and stores nothing"
    axes.set_title(f"Votes below lane {lane}: {place}, {outcome}")
    axes.set(xlim=(-3.4, len(x)), ylim=(6, -0.7))
    axes.axis("off")
    return figure
