import numpy as np

from gpulab.notebook.figures import BLUE, GREEN, GREY, ORANGE, PALE, RED, new_figure


def the_loop():
    figure = new_figure(8.5, 2.5)
    axes = figure.subplots()
    steps = ["propose", "compile", "check", "measure", "keep"]
    reasons = {1: "too large", 2: "wrong", 3: "no faster", 4: "the new best"}
    arrow = {"arrowstyle": "->", "color": GREY, "linewidth": 1.5}
    for place, step in enumerate(steps):
        colour = ORANGE if place == 0 else GREEN if step == "keep" else BLUE
        box = {"boxstyle": "round,pad=0.6", "facecolor": PALE, "edgecolor": colour, "linewidth": 2}
        axes.text(place, 1, step, ha="center", va="center", fontsize=12, bbox=box)
        if place:
            axes.annotate("", (place - 0.33, 1), (place - 0.67, 1), arrowprops=arrow)
            axes.annotate("", (place, 0), (place, 0.76), arrowprops=arrow)
            axes.text(place + 0.05, 0.4, reasons[place], color=GREEN if step == "keep" else RED)
    axes.plot([0, 4], [0, 0], color=GREY)
    axes.annotate("", (0, 0.76), (0, 0), arrowprops=arrow)
    axes.text(2, -0.22, "the log: what was tried, what became of it, and why", ha="center")
    axes.set(xlim=(-0.45, 4.7), ylim=(-0.35, 1.35))
    axes.axis("off")
    return figure


def lucky_winner(first, again):
    """Times of equally fast candidates, and a second time for the one that looked best."""
    figure = new_figure(8.5, 3.2)
    axes = figure.subplots()
    winner = int(first.argmin())
    axes.scatter(range(len(first)), first, 14, color=GREY, label="one time each")
    axes.step(range(len(first)), np.minimum.accumulate(first), where="post", color=ORANGE, label='the "best so far"')
    axes.scatter([winner], [again], 70, marker="*", color=BLUE, label="the winner, measured again", zorder=3)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set(xlabel="candidate", ylabel="time / true time", title="Simulated: every candidate is equally fast")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
