"""The picture of a run's attempts."""

from statistics import median
from typing import TYPE_CHECKING

from gpulab.agent.log import Log

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLES = {  # Okabe and Ito's colours, as in the lessons
    "start": ("s", "black"),
    "kept": ("o", "#009E73"),
    "no gain": ("o", "#999999"),
    "pruned": ("v", "#E69F00"),
    "failed": ("x", "#D55E00"),
    "cheated": ("X", "#CC79A7"),
    "no code": ("|", "#666666"),
}


def draw_attempts(log: Log, origin: str = "") -> "Figure":
    """Each attempt's score, the best so far as a line, and in a strip above those that got no score."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

    from gpulab.language.figures import blank_figure

    figure = blank_figure(8.5, 4.4)
    strip, axes = figure.subplots(2, sharex=True, height_ratios=[1, 11])
    numbered = list(enumerate(log.attempts))
    for outcome, (marker, colour) in _STYLES.items():
        own = [(number, attempt.score) for number, attempt in numbered if attempt.outcome == outcome]
        for place, points in ((axes, [p for p in own if p[1]]), (strip, [(n, 0) for n, score in own if not score])):
            if points:
                size = 22 if outcome == "no gain" else 45
                label = f"{outcome} ({len(points)})"
                place.scatter(*zip(*points, strict=True), size, marker=marker, color=colour, label=label, zorder=3)
    kept = [(number, a.score or 0.0) for number, a in numbered if a.outcome in ("start", "kept")]
    axes.step(*zip(*kept, (len(numbered) - 1, kept[-1][1]), strict=True), where="post", color=_STYLES["kept"][1])
    for name, comparison in log.rivals.items():
        axes.axhline(median(comparison.old), color="#0072B2", linestyle="--", label=name)

    scores = [attempt.score for attempt in log.attempts if attempt.score]
    if max(scores) > 3 * min(scores):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="attempt", ylabel=f"{log.unit} (lower is better)")
    axes.spines[["top", "right"]].set_visible(False)
    strip.set_yticks([0], ["no score" if strip.collections else ""])
    strip.tick_params(length=0)
    strip.spines[:].set_visible(False)
    figure.legend(loc="outside lower center", ncols=6, frameon=False, columnspacing=1.2, handletextpad=0.3)
    result = f"{log.speedup:.2f}x, measured again" if log.speedup > 1 else "no gain that held"
    result = result if log.stopped else "cut off before the leader was measured again"
    figure.suptitle(f"{log.subject}: {result}\n{log.objective}\n{origin or log.device}", fontsize=10)
    return figure
