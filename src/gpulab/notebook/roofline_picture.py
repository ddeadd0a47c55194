"""The roofline as a picture, and with controls."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING

from gpulab.errors import GpulabError
from gpulab.measure.roofline import Point, Roof
from gpulab.notebook.exploring import explore
from gpulab.notebook.figures import GREY, PALE, PALETTE, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEFT, _RIGHT = 1 / 32, 2048  # operations a byte, unless a point lies outside


def draw_roofline(roof: Roof, points: Sequence[Point] = (), title: str = "", series: str = "") -> "Figure":
    """A point that was timed on the roof's device is filled. Any other is hollow, and sits on the roof.

    With `series`, the points share one colour and that one name.
    """
    figure = new_figure(9, 4.6 + 0.11 * (0 if series else len(points)))
    axes = figure.subplots()
    intensities = [point.intensity for point in points]
    corners = [min([2 * _LEFT, *intensities]) / 2, roof.ridge, max([_RIGHT / 2, *intensities]) * 2]
    heights = [roof.height(intensity) for intensity in corners]
    bottom = min([heights[0], *((roof.share(p) or 1) * roof.height(p.intensity) for p in points)]) / 2
    axes.loglog(corners, heights, color="black")
    axes.fill_between(corners, bottom, heights, color=PALE, alpha=0.5)
    axes.vlines(roof.ridge, bottom, roof.gflop_per_s, color=GREY, linestyle=":")
    axes.text(roof.ridge * 1.1, bottom * 1.3, f"ridge: {roof.ridge:.0f}", color=GREY)
    axes.text(corners[2] / 1.1, roof.gflop_per_s * 1.4, f"compute: {roof.gflop_per_s:,.0f} GFLOP/s", ha="right")
    axes.text(roof.ridge / 14, roof.gflop_per_s / 8, f"memory: {roof.gb_per_s:,.0f} GB/s", ha="right")

    for number, (point, colour, marker) in enumerate(zip(points, cycle(PALETTE[:6]), cycle("osD^v"), strict=False)):
        share, top = roof.share(point), roof.height(point.intensity)
        label = f"{point.name}: {share:.0%} of the roof" if share else f"{point.name}: not timed; its bound"
        if series:
            colour, marker, label = PALETTE[0], "o", "" if number else series
        axes.vlines(point.intensity, top * (share or 1), top, color=colour, linewidth=1)
        axes.plot(
            point.intensity, top * (share or 1), marker, color=colour, label=label,
            markerfacecolor=colour if share else "none", markersize=7 if share else 11, markeredgewidth=1.5,
        )  # fmt: skip
    axes.set(xlim=(corners[0], corners[2]), ylim=(bottom, roof.gflop_per_s * 3))
    axes.set(xlabel="arithmetic intensity, operations a byte", ylabel="GFLOP/s")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.set_title(title or roof.device, fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    if points:
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def explore_roofline(roofs: Sequence[tuple[Roof, str]], points: Sequence[Point]) -> None:
    """Choose a card and a kernel, and see what moving fewer bytes could bring. Each roof comes with its title."""
    if not roofs or not points:
        raise GpulabError("The roofline needs at least one roof and one point.")
    cards, kernels = {roof.device: (roof, title) for roof, title in roofs}, {point.name: point for point in points}

    def the_roofline(card: str, kernel: str, bytes_divided_by: int) -> "Figure":
        (roof, title), chosen = cards[card], kernels[kernel]
        lighter = replace(chosen, name=f"{kernel}, bytes / {bytes_divided_by}", ms=None)
        lighter = replace(lighter, bytes=chosen.bytes / bytes_divided_by)
        gain = roof.floor_ms(chosen) / roof.floor_ms(lighter)
        if bytes_divided_by == 1:
            return draw_roofline(roof, points, f"{title}\n{kernel}: the lower ceiling is {roof.limit(chosen)}")
        return draw_roofline(roof, [*points, lighter], f"{title}\n{lighter.name}: the roof is {gain:.3g} times as high")

    explore(
        the_roofline,
        card=(list(cards), next(iter(cards))),
        kernel=(list(kernels), next(iter(kernels))),
        bytes_divided_by=([1, 2, 4, 16, 64, 256, 1024], 1),
    )
