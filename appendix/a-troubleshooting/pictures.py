"""The picture of appendix A."""

from matplotlib.patches import FancyBboxPatch

from gpulab.notebook.figures import GREY, ORANGE, PALE, SKY, new_figure

# Where things are, what they are, and whether they outlive the instance on temporary and on persistent storage.
PLACES = [
    ("your own computer", "the archive that you downloaded", True, True),
    ("/workspace", "the course, answers/, results/, .gpulab/", False, True),
    ("the home folder", "~/.bashrc, SSH keys, caches", False, False),
    ("the system", "whatever apt or the image's pip added", False, False),
]


def what_survives():
    figure = new_figure(8.5, 3)
    axes = figure.subplots()
    for column, storage in enumerate(["temporary storage\n(the default)", "persistent\n/workspace"]):
        axes.text(2.5 + column, -0.1, storage, ha="center", va="bottom", weight="bold")
    for row, (place, contents, *fates) in enumerate(PLACES):
        axes.add_patch(FancyBboxPatch((0.04, row + 0.1), 1.92, 0.8, "round,pad=0.01", color=PALE))
        axes.text(0.1, row + 0.35, place, va="center", weight="bold")
        axes.text(0.1, row + 0.7, contents, va="center", color=GREY)
        for column, kept in enumerate(fates):
            colour = SKY if kept else ORANGE
            axes.add_patch(FancyBboxPatch((2.04 + column, row + 0.1), 0.92, 0.8, "round,pad=0.01", color=colour))
            axes.text(2.5 + column, row + 0.5, "kept" if kept else "lost", ha="center", va="center")
    axes.text(0.04, -0.1, "When a Radeon Cloud instance ends", va="bottom", size=11)
    axes.set(xlim=(0, 4), ylim=(len(PLACES), -0.8))
    axes.axis("off")
    return figure
