"""The pictures of chapter 7. Those of measurements take an Observation, and carry its origin."""

import numpy as np

from gpulab.notebook.figures import BLUE, GREEN, GREY, ORANGE, PALE, PALETTE, RED, new_figure


def _axes(title, xlabel, ylabel, height=3.6):
    figure = new_figure(8.5, height)
    axes = figure.subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.set_title(title, fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def queue(stopwatch):
    figure, axes = _axes("One launch (a sketch, not to scale)", "time", "", height=2.8)

    def box(row, start, end, text, colour):
        axes.barh(row, end - start, left=start, height=0.6, color=colour, edgecolor="white")
        axes.text((start + end) / 2, row, text, ha="center", va="center", color="white" if colour == BLUE else "black")

    box(2, 1, 2, "launch", ORANGE)
    box(2, 2, 9, "the program goes on" if stopwatch == "no waiting" else "synchronize: waits for the GPU", PALE)
    box(1, 2.5, 8.5, "kernel", BLUE)
    start, end, row = {"no waiting": (1, 2, 2), "synchronize": (1, 9, 2), "events": (2.4, 8.6, 1)}[stopwatch]
    axes.vlines([start, end], 0, row + 0.4, color=RED)
    axes.annotate("", (start, 0.2), (end, 0.2), arrowprops={"arrowstyle": "<->", "color": RED})
    axes.set_yticks([0.2, 1, 2], ["measured", "GPU", "host"])
    axes.set(xticks=[], xlim=(0.5, 9.5), ylim=(-0.2, 2.6))
    return figure


def first_calls(seen):
    figure, axes = _axes(f"The same launch, twelve times\n{seen.origin}", "launch", "µs", height=3.2)
    calls = range(1, len(seen.data) + 1)
    axes.bar_label(axes.bar(calls, np.array(seen.data) * 1000, color=[ORANGE] + [BLUE] * (len(calls) - 1)), fmt="%.0f")
    axes.set_xticks(calls)
    axes.margins(y=0.12)
    return figure


def cache_sweep(seen):
    figure, axes = _axes(f"torch.add\n{seen.origin}", "MiB in the three arrays together", "GB/s")
    sizes = [row["mib"] for row in seen.data]
    for name, label, colour in (("same", "the same arrays again", ORANGE), ("rotating", "new arrays each time", BLUE)):
        axes.semilogx(sizes, [row[name] for row in seen.data], "o-", color=colour, label=label)
    axes.set_xticks(sizes, [f"{size:g}" for size in sizes])
    axes.minorticks_off()
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False, loc="lower right")
    return figure


def drift(seen):
    figure, axes = _axes(f"One float16 matrix product, repeated\n{seen.origin}", "sample, of ten products", "ms each")
    axes.plot(seen.data, ".", color=BLUE, markersize=3)
    axes.axvspan(0, 20, color=GREEN, alpha=0.25, label="the first 20", linewidth=0)
    axes.axvspan(len(seen.data) - 20, len(seen.data), color=ORANGE, alpha=0.35, label="the last 20", linewidth=0)
    axes.legend(frameon=False, loc="lower center", ncols=2)
    return figure


def gains(by_rival, origin):
    """Each rival's gain in each trial, with the mean and three standard errors."""
    figure, axes = _axes(f"Each dot is a trial; each bar is the mean ± 3 standard errors\n{origin}", "gain, %", "")
    for row, values in enumerate(by_rival.values()):
        margin = 3 * values.std(ddof=1) / len(values) ** 0.5
        axes.plot(100 * values, np.full(len(values), row - 0.15), "o", color=BLUE, alpha=0.6)
        axes.errorbar(100 * values.mean(), row + 0.15, xerr=100 * margin, fmt="s", color=RED, capsize=4)
    axes.axvline(0, color=GREY, linestyle="--")
    axes.set_yticks(range(len(by_rival)), list(by_rival))
    axes.invert_yaxis()
    return figure


def launches(seen):
    figure, axes = _axes(f"A hundred steps of x += 1\n{seen.origin}", "elements", "ms for all hundred", height=4)
    ways = [name for name in seen.data[0] if name != "n"]
    for name, colour in zip(ways, PALETTE, strict=False):
        axes.loglog([row["n"] for row in seen.data], [row[name] for row in seen.data], "o-", color=colour, label=name)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.legend(frameon=False, ncols=2)
    return figure
