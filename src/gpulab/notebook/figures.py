"""The course's pictures: one style, and the benchmark plot."""

import base64
import io
import textwrap
from typing import TYPE_CHECKING, Any

from IPython.display import publish_display_data

from gpulab.errors import GpulabError
from gpulab.language.translating import translated
from gpulab.measure.results import Measurement

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#F0E442",
)
GREY, PALE = "#666666", "#E8E8E8"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, YELLOW)
_TITLE_WIDTH = 100  # the characters that fit across the benchmark plot


def new_figure(width: float, height: float) -> "Figure":
    from gpulab.language.figures import blank_figure

    return blank_figure(width, height)


def png_of(figure: "Figure") -> bytes:
    from PIL import Image

    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", pil_kwargs={"compress_level": 1})
    Image.open(full).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(small, format="png")
    return small.getvalue()


def still_of(png: bytes, description: str) -> dict[str, Any]:
    return {"image/png": base64.b64encode(png).decode(), "text/plain": f"<picture: {translated(description)}>"}


def show_figure(figure: "Figure", description: str) -> None:
    publish_display_data(still_of(png_of(figure), description))


def plot_bench(measurement: Measurement) -> None:
    """Bandwidth or TFLOP/s by rung: this machine's if it has a GPU, and else the course's recorded run."""
    shown = measurement if measurement.baseline_time else measurement.recorded
    if shown is None or shown.baseline_time is None:
        raise GpulabError(f"No GPU is here, and {measurement.op} has no recorded result to plot.")
    bars = [(result.version, result.time, BLUE) for result in shown.results if result.time]
    bars += [(name, time, ORANGE) for name, time in shown.baselines.items()]

    figure = new_figure(8.5, 1.5 + 0.42 * len(bars))
    axes = figure.subplots()
    ceiling = 0 if shown.flops else shown.copy_gb_per_s or 0
    right = max(ceiling, *(shown.rate(time) for _, time, _ in bars))
    for row, (_, time, colour) in enumerate(bars):
        speed = shown.rate(time)
        low, high = speed * time.ms / time.high_ms, speed * time.ms / time.low_ms
        axes.barh(row, speed, color=colour, xerr=[[speed - low], [high - speed]], ecolor="black", height=0.65)
        label = f"{shown.rate_text(time)} {shown.unit}, {time.ms:.3g} ms"
        inside = speed > 0.6 * right
        clear_of_the_whisker = low - 0.02 * right if inside else high + 0.02 * right
        axes.text(
            clear_of_the_whisker, row, label, va="center",
            ha="right" if inside else "left", color="white" if inside and colour == BLUE else "black",
        )  # fmt: skip
    if ceiling:
        axes.axvline(ceiling, color=GREY, linestyle="--")
    paths = {name: f"\n{textwrap.fill(translated(path), 36)}" for name, path in shown.baseline_paths.items()}
    axes.set_yticks(range(len(bars)), [name + paths.get(name, "") for name, _, _ in bars])
    axes.invert_yaxis()
    axes.set_xlim(0, 1.04 * right)
    axes.set_xlabel(f"{shown.unit} (longer is faster{'; the dashed line is a plain copy' if ceiling else ''})")
    origin = "measured here" if shown is measurement else "recorded, not measured on this machine"
    title = translated(shown.title, is_label=True)
    title = title if len(title) <= _TITLE_WIDTH else title.replace(", on ", ",\non ", 1)
    figure.suptitle(f"{title}\n{origin}", fontsize=11, wrap=True)
    axes.spines[["top", "right"]].set_visible(False)
    show_figure(figure, f"{'speed' if shown.flops else 'bandwidth'} of {shown.op}")
