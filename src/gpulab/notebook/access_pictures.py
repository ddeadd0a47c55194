"""Where the lanes of one access land: in cache lines for global memory, and in banks for LDS."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gpulab.errors import GpulabError
from gpulab.hip.runtime.launches import Step
from gpulab.machine.architectures import Architecture
from gpulab.notebook.exploring import explore
from gpulab.notebook.figures import GREY, ORANGE, PALE, SKY, new_figure
from gpulab.notebook.tracing import Trace, action, cost, source_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WORD, WIDEST = 4, 16  # bytes: of a bank, and of one LDS instruction's access for one lane
_MOST_ROWS = 32

Spans = dict[tuple[int, int], list[int]]  # from (first byte, byte after the last) to the lanes that ask for them
Passes = list[dict[int, list[int]]]  # for each pass, from a bank to the lanes that it serves


def cache_lines(step: Step, line_bytes: int) -> dict[int, Spans]:
    """Each cache line that the access touches, in order, with the parts of it that lanes ask for."""
    lines: dict[int, Spans] = defaultdict(lambda: defaultdict(list))
    for lane, first in zip(step.lanes, step.offsets, strict=True):
        end = first + step.bytes
        for line in range(first // line_bytes, (end - 1) // line_bytes + 1):
            start = line * line_bytes
            lines[line][max(first - start, 0), min(end - start, line_bytes)].append(lane)
    return dict(sorted(lines.items()))


def bank_passes(step: Step, arch: Architecture) -> list[tuple[tuple[int, ...], Passes]]:
    """Each group of lanes that is served together, with its passes. The array is taken to start in bank 0."""
    offsets, served = dict(zip(step.lanes, step.offsets, strict=True)), []
    for piece in range(0, step.bytes, WIDEST):
        size = min(step.bytes - piece, WIDEST)
        for group in arch.bank_groups[0 if size <= 4 else 1 if size <= 8 else 3 if step.op == "write" else 2]:
            words: dict[int, list[int]] = defaultdict(list)
            for lane in sorted(offsets.keys() & set(group)):
                first = offsets[lane] + piece
                for word in range(first // WORD, (first + size - 1) // WORD + 1):
                    words[word].append(lane)
            passes: Passes = []
            for word, lanes in words.items():
                bank = word % arch.banks
                if all(bank in taken for taken in passes):
                    passes.append({})
                next(taken for taken in passes if bank not in taken)[bank] = lanes
            if passes:
                served.append((group, passes))
    return served


def _runs(lanes: Sequence[int]) -> str:
    """As in "0–3, 20–23"."""
    firsts = [lane for lane in sorted(lanes) if lane - 1 not in lanes]
    lasts = [lane for lane in sorted(lanes) if lane + 1 not in lanes]
    return ", ".join(f"{first}–{last}" for first, last in zip(firsts, lasts, strict=True))


def _step(trace: Trace, step: Step | None, lds: bool) -> Step:
    if step is None:
        return max(trace.accesses(lds).values(), key=cost)
    if not step.offsets or step.lds != lds:
        raise GpulabError(f"This step ({action(step)}) is no access to {'LDS' if lds else 'global memory'}.")
    return step


def _grid(trace: Trace, step: Step, result: str, labels: Sequence[str], width: int) -> tuple["Figure", "Axes"]:
    """An empty picture, `width` units across, with a row for each label."""
    figure = new_figure(9, min(1.5 + 0.3 * len(labels), 5.4))
    axes = figure.subplots()
    place = f"line {step.line.number}: {source_text(step.line, 84)}" if step.line else ""
    figure.suptitle(f"{trace.title}\n{action(step)}: {result}", fontsize=11)
    axes.set_title(place, family="monospace", fontsize=9, color=GREY, parse_math=False)
    axes.set(xlim=(0, width), ylim=(len(labels) - 0.5, -0.5))
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure, axes


def _row(axes: "Axes", row: int, width: int, spans: Spans, colour: str) -> None:
    axes.broken_barh([(0, width)], (row - 0.42, 0.84), color=PALE, linewidth=0)
    boxes = [(first, end - first) for first, end in spans]
    axes.broken_barh(boxes, (row - 0.42, 0.84), facecolor=colour, edgecolor="white", linewidth=0.8)
    for (first, end), lanes in spans.items():
        if (end - first) * 64 >= width:  # there is room for a number
            label, is_narrow = f"{lanes[0]}{'+' * (len(lanes) > 1)}", (end - first) * 32 < width
            place = {"ha": "center", "va": "center", "rotation": 90 * (is_narrow and len(label) > 1)}
            axes.text((first + end) / 2, row + 0.04, label, place, fontsize=7 if is_narrow else 7.5, in_layout=False)


def draw_cache_lines(trace: Trace, step: Step | None = None) -> "Figure":
    """A row for each cache line that `step` touches. It defaults to the first block's dearest access."""
    step, size = _step(trace, step, lds=False), trace.arch.cache_line
    lines = cache_lines(step, size)
    used = sum(len({byte for span in spans for byte in range(*span)}) for spans in lines.values())
    result = (
        f"{len(step.lanes)} lane{'s' * (len(step.lanes) != 1)} in {len(lines)} cache line{'s' * (len(lines) != 1)}, "
        f"{used:,} of {len(lines) * size:,} bytes used"
    )
    drawn = list(lines)[:_MOST_ROWS]
    more = [f"and {len(lines) - len(drawn)} more"] if len(lines) > len(drawn) else []
    figure, axes = _grid(trace, step, result, [*(f"cache line {line:,}" for line in drawn), *more], size)
    for row, line in enumerate(drawn):
        _row(axes, row, size, lines[line], SKY)
    axes.set_xticks(range(0, size + 1, size // 8))
    axes.set_xlabel("byte within the cache line (numbers are lanes, + means several, and grey is moved for nothing)")
    return figure


def draw_banks(trace: Trace, step: Step | None = None) -> "Figure":
    """A row for each pass that `step` needs, group by group. It defaults to the first block's dearest access."""
    step, banks = _step(trace, step, lds=True), trace.arch.banks
    served = bank_passes(step, trace.arch)
    most = max(_MOST_ROWS // len(served), 2)
    labels: list[str] = []
    rows: dict[int, tuple[Spans, str]] = {}
    for group, passes in served:
        for number, taken in enumerate(passes[:most]):
            rows[len(labels)] = {(bank, bank + 1): lanes for bank, lanes in taken.items()}, ORANGE if number else SKY
            labels.append(f"pass {number + 1}" if number else f"lanes {_runs(group)}: pass 1")
        if len(passes) > most:
            labels.append(f"and {len(passes) - most} more")
    total = sum(len(passes) for _, passes in served)
    result = (
        f"{total} pass{'es' * (total != 1)} for {len(served)} group{'s' * (len(served) != 1)} of lanes, "
        f"so {total - len(served)} conflict{'s' * (total - len(served) != 1)}"
    )
    figure, axes = _grid(trace, step, result, labels, banks)
    for row, (spans, colour) in rows.items():
        _row(axes, row, banks, spans, colour)
    ticks = [*range(0, banks, 4), banks - 1]
    axes.set_xticks([bank + 0.5 for bank in ticks], map(str, ticks))
    axes.set_xlabel("bank (numbers are lanes, + means several that share a word, and orange had to wait)")
    return figure


def _explore_accesses(trace: Trace, lds: bool, draw: Callable[[Trace, Step], "Figure"], name: str) -> None:
    steps = trace.accesses(lds)

    def picture(line: str) -> "Figure":
        return draw(trace, steps[line])

    picture.__name__ = name
    explore(picture, line=(list(steps), max(steps, key=lambda place: cost(steps[place]))))


def show_cache_lines(trace: Trace) -> None:
    """With a control for the place in the source, which starts at the dearest."""
    _explore_accesses(trace, False, draw_cache_lines, "lanes and cache lines")


def show_banks(trace: Trace) -> None:
    """With a control for the place in the source, which starts at the dearest."""
    _explore_accesses(trace, True, draw_banks, "lanes and banks")
