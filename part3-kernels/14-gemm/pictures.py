"""The pictures of chapter 14."""

from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from gpulab.notebook.figures import BLUE, GREEN, GREY, ORANGE, PALE, PALETTE, RED, SKY, new_figure

# For h = lane // 16: the k of a lane's elements of a and b, and the rows of its elements of the result.
LAYOUTS = {
    "gfx1100": [(range(16), range(h, 16, 2)) for h in range(2)],
    "gfx1201": [([8 * (e // 4) + 4 * h + e % 4 for e in range(8)], range(8 * h, 8 * h + 8)) for h in range(2)],
    "gfx942": [(range(4 * h, 4 * h + 4),) * 2 for h in range(4)],
}


def _cells(axes, left, top, rows, cols, colour, alpha=1.0):
    axes.add_patch(Rectangle((left, top), cols, rows, facecolor=to_rgba(colour, alpha), linewidth=0))


def _lines(axes, left, top, rows, cols, every=1, colour="white", width=0.8):
    axes.hlines([top + row for row in range(0, rows + 1, every)], left, left + cols, colour, linewidth=width)
    axes.vlines([left + col for col in range(0, cols + 1, every)], top, top + rows, colour, linewidth=width)


def tile_steps(step):
    """One block's 4 x 4 tile of an 8 x 12 result, with k = 12."""
    m, n, k, tile, row, col = 8, 12, 12, 4, 4, 4
    figure = new_figure(7.5, 5.6)
    axes = figure.subplots()
    places = {"a: m x k": (-k - 1, 0, m, k), "b: k x n": (0, -k - 1, k, n), "c: m x n": (0, 0, m, n)}
    for name, (left, top, rows, cols) in places.items():
        _cells(axes, left, top, rows, cols, PALE)
        axes.text(left + cols / 2, top - 0.4 if top else rows + 1, name, ha="center", size=11)
    for count, alpha in [(k // tile, 0.2), (1, 1.0)]:
        first = step * tile if count == 1 else 0
        _cells(axes, -k - 1 + first, row, tile, count * tile, BLUE, alpha)
        _cells(axes, col, -k - 1 + first, count * tile, tile, ORANGE, alpha)
    _cells(axes, col, row, tile, tile, GREEN, (step + 1) * tile / k)
    for place in places.values():
        _lines(axes, *place)
        _lines(axes, *place, every=tile, colour=GREY)
    first = step * tile
    text = f"Step {step}: k from {first} to {first + tile - 1}\n\n"
    text += "The block copies the two dark\ntiles to LDS: 32 loads.\n\n"
    axes.text(-k - 1, -k, text + "Its 16 threads then make\n64 multiply-adds from them.", va="top", size=11)
    axes.set(xlim=(-k - 1.5, n + 0.5), ylim=(m + 1.5, -k - 2.5), aspect="equal")
    axes.axis("off")
    return figure


def outer_products(shares):
    figure = new_figure(9, 3.6)
    axes, left = figure.subplots(), 0
    for rows, cols in shares:
        for place, colour in [((left, 0, rows, 1), BLUE), ((left + 1.4, -1.4, 1, cols), ORANGE)]:
            _cells(axes, *place, colour)
            _lines(axes, *place)
        _cells(axes, left + 1.4, 0, rows, cols, GREEN, 0.55)
        _lines(axes, left + 1.4, 0, rows, cols)
        reads, products = rows + cols, rows * cols
        label = f"{rows} x {cols} totals\n{reads} reads, {products} multiply-add{'s' * (products > 1)}"
        axes.text(left, -2, f"{label}\n{reads / products:.2g} reads for each", va="bottom")
        left += 11
    axes.text(0, 6.6, "read from a's tile", color=BLUE, weight="bold")
    axes.text(0, 7.5, "read from b's tile", color=ORANGE, weight="bold")
    axes.text(0, 8.4, "totals, in registers", color=GREEN, weight="bold")
    axes.set(xlim=(-0.5, left), ylim=(8.8, -5), aspect="equal")
    axes.axis("off")
    return figure


def overlap(steps=3, load=3, multiply=4):
    figure = new_figure(9, 2.9)
    axes = figure.subplots()

    def bar(y, start, length, label, colour):
        axes.barh(y, length, left=start, height=0.8, color=colour, edgecolor="white")
        axes.text(start + length / 2, y, label, ha="center", va="center")

    for step in range(steps):
        start = step * (load + multiply)
        bar(0, start, load, f"load {step}", SKY)
        bar(1, start + load, multiply, f"multiply {step}", ORANGE)
        bar(3, load + (step - 1) * multiply if step else 0, load, f"load {step}", SKY)
        bar(4, load + step * multiply, multiply, f"multiply {step}", ORANGE)
    axes.set_yticks([0.5, 3.5], ["one set\nof tiles", "two sets"])
    axes.set(xticks=[], xlabel="time, for one block (a sketch, not a measurement)", ylim=(4.7, -0.7))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def fragments(arch, lane):
    """Each cell shows the lane that holds it. On gfx11, two lanes hold each element of a and b."""
    layout = LAYOUTS[arch]
    lane %= 16 * len(layout)
    figure = new_figure(12, 4.7)
    panels = [("a", "k", "row", 0), ("b", "column", "k", 0), ("c and the result", "column", "row", 1)]
    for axes, (name, across, down, which) in zip(figure.subplots(1, 3), panels, strict=True):
        holders = {}
        for holder in range(16 * len(layout)):
            for place in layout[holder // 16][which]:
                holders.setdefault((place, holder % 16) if name == "a" else (holder % 16, place), []).append(holder)
        for (x, y), lanes in holders.items():
            own = lane in lanes
            _cells(axes, x - 0.5, y - 0.5, 1, 1, RED if own else PALETTE[lanes[0] // 16], 1 if own else 0.25)
            shade = "white" if own else "black"
            axes.text(x, y + 0.05, lane if own else lanes[0], ha="center", va="center", size=8, color=shade)
        _lines(axes, -0.5, -0.5, 16, 16)
        twice = ": lane L + 16 holds the same as lane L" if len(holders[0, 0]) > 1 else ""
        axes.set(xlim=(-0.5, 15.5), ylim=(15.5, -0.5), xlabel=across, ylabel=down, aspect="equal")
        axes.set(xticks=range(0, 16, 4), yticks=range(0, 16, 4))
        axes.set_title(name + twice, size=11)
    figure.suptitle(f"{arch}: the lane that holds each element. Lane {lane}'s fragments are dark.")
    return figure


def tile_speeds(observation):
    figure = new_figure(8, 4)
    axes, rows = figure.subplots(), observation.data["rows"]
    sides = [row["side"] for row in rows]
    for i, (bm, bn, _, tm, tn) in enumerate(observation.data["tiles"]):
        label = f"{bm} x {bn} a block, {tm} x {tn} a thread"
        axes.plot(sides, [row["tflop_per_s"][i] for row in rows], color=PALETTE[i], marker="os^D"[i], label=label)
    axes.set_xscale("log", base=2)
    axes.set_xticks(sides, sides)
    axes.set(xlabel="m = n = k", ylabel="TFLOP/s", ylim=(0, None))
    axes.set_title(f"Rung 6 with four tile sizes\n{observation.origin}", size=11)
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
