"""The pictures of chapter 4."""

from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from gpulab.machine.architectures import architecture
from gpulab.notebook.figures import BLUE, GREEN, GREY, ORANGE, PALE, SKY, new_figure


def hierarchy():
    radeon, instinct = architecture("gfx1100"), architecture("gfx942")

    def registers(arch):
        return f"{arch.vgprs_per_lane * arch.wave_size * 4 // 1024} KiB a SIMD"

    levels = [
        ("registers", GREEN, registers(radeon), registers(instinct)),
        ("LDS", ORANGE, "128 KiB a WGP", "64 KiB a CU"),
        ("nearest cache", SKY, "32 KiB a CU", "32 KiB a CU"),
        ("L2 cache", SKY, f"{radeon.l2_mib} MiB", f"{instinct.l2_mib} MiB, in 8 parts"),
        ("Infinity Cache", SKY, f"{radeon.last_cache_mib} MiB", f"{instinct.last_cache_mib} MiB"),
        ("device memory", BLUE, "48 GB at 864 GB/s", "192 GB at 5300 GB/s"),
    ]
    figure = new_figure(10, 3.5)
    axes = figure.subplots()
    for y, (name, colour, *sizes) in enumerate(levels):
        width = 1.7 + 0.7 * y
        axes.add_patch(Rectangle((3 - width / 2, y), width, 0.85, color=to_rgba(colour, 0.45), linewidth=0))
        for x, text in zip([3, 7.2, 9.8], [name, *sizes], strict=True):
            axes.text(x, y + 0.45, text, ha="center", va="center")
    for x, arch in [(7.2, radeon), (9.8, instinct)]:
        axes.text(x, -0.35, arch.card, ha="center", weight="bold")
    axes.annotate("", (0.1, 5.85), (0.1, 0), arrowprops={"arrowstyle": "->", "color": GREY})
    axes.text(-0.15, 3, "further from the lanes", rotation=90, ha="center", va="center", color=GREY)
    axes.set(xlim=(-0.4, 11), ylim=(6, -0.9))
    axes.axis("off")
    return figure


def layouts():
    """Four particles of eight fields."""
    fields = ["x", "y", "z", "vx", "vy", "vz", "m", "q"]
    orders = {
        "array of structs: particles[i].mass": [(field, i) for i in range(4) for field in fields],
        "struct of arrays: particles.mass[i]": [(field, i) for field in fields for i in range(4)],
    }
    figure = new_figure(11, 2.3)
    axes = figure.subplots()
    for row, (title, cells) in enumerate(orders.items()):
        axes.text(0, 2.2 * row - 0.25, title, family="monospace")
        for x, (field, i) in enumerate(cells):
            colour = {"m": to_rgba(ORANGE, 0.7), "vx": to_rgba(SKY, 0.7)}.get(field, PALE)
            axes.add_patch(Rectangle((x, 2.2 * row), 1, 1, facecolor=colour, edgecolor="white"))
            axes.text(x + 0.5, 2.2 * row + 0.5, f"${field}_{i}$", ha="center", va="center", fontsize=10)
    axes.set(xlim=(0, 32), ylim=(3.4, -0.9))
    axes.axis("off")
    return figure
