"""Write the tables of figures in the READMEs and docs/benchmarks.md from the recordings. Run it after `gpulab record`.

A table stands between the lines `<!-- figures: NAME -->` and `<!-- end -->`. With `--check` nothing is written, and the
exit status says whether every table is current.
"""

import re
import sys
from collections.abc import Callable, Sequence
from statistics import median

from gpulab.agent.log import read_log
from gpulab.course.chapters import course_root
from gpulab.files import read_utf8, write_whole
from gpulab.measure import results
from gpulab.measure.ladder import recorded_benchmarks
from gpulab.measure.recordings import Observation, read_recording
from gpulab.measure.results import Measurement
from gpulab.measure.rounds import Time
from gpulab.measure.suites import COPY, last_scores
from gpulab.tables import markdown_table

ROOT = course_root()
PAGES = ("README.md", "README.zh-CN.md", "docs/benchmarks.md")
LADDERS = {op: results.load(benchmark.recorded) for op, benchmark in recorded_benchmarks().items()}
SDPA = "scaled_dot_product_attention"
AGAINST_A_COPY = ("reduce-sum", "softmax", "rmsnorm", "triton-sum", "triton-softmax", "triton-rmsnorm")
# The ladder, its English and Chinese names, and its baselines: as recorded ("" for the main one), and as shown.
HEADLINES = [
    ("reduce-sum", "HIP sum, 2^26, float32", "HIP 求和：2^26、float32", {"torch.sum": "`torch.sum`"}),
    ("softmax", "HIP softmax, 16384 x 4096", "HIP softmax：16384 x 4096", {"torch.softmax": "`torch.softmax`"}),
    ("rmsnorm", "HIP add + RMSNorm, half", "HIP 加法 + RMSNorm：半精度", {"": "`x + r`, `F.rms_norm`"}),
    ("gemm", "HIP GEMM, 4096^3, float32", "HIP GEMM：4096^3、float32", {"": "`torch.matmul`"}),
    ("attention", "HIP causal attention, float32", "HIP 因果注意力：float32", {SDPA: f"`{SDPA}`"}),
    ("triton-matmul", "Triton matmul, 4096^3, half", "Triton 矩阵乘法：4096^3、半精度", {"": "`torch.matmul`"}),
    *(
        (
            f"flash-forward-{d}",
            f"Triton flash attention, half, d = {d}",
            f"Triton Flash Attention：半精度、d = {d}",
            {"FlashAttention": "FlashAttention", "cuDNN": "cuDNN"},
        )
        for d in (64, 128)
    ),
    ("flash-backward-128", "Its backward pass, d = 128", "其反向传播：d = 128", {"cuDNN": "cuDNN"}),
]


def recorded(chapter: str, name: str) -> Observation:
    return read_recording(next(ROOT.glob(f"part*/{chapter}-*/recorded/{name}.json")))


def best(ladder: Measurement) -> tuple[str, Time]:
    """A Triton ladder also holds a HIP rung, for comparison only."""
    timed = {result.version: result.time for result in ladder.results if result.time and result.version != "HIP"}
    return min(timed.items(), key=lambda item: item[1].ms)


def shape_of(sizes: dict[str, int]) -> str:
    return ", ".join(f"{name} {size:,}" for name, size in sizes.items())


def on(devices: Sequence[str], headings: Sequence[str], rows: Sequence[Sequence[object]], left: int = 1) -> str:
    table = markdown_table(headings, rows, right=range(left, len(headings)))
    return f"Measured on {' and '.join(dict.fromkeys(devices))}.\n\n{table}"


def headlines(chinese: bool = False) -> str:
    rows = []
    for op, english, translated, baselines in HEADLINES:
        ladder, time = LADDERS[op], best(LADDERS[op])[1]
        speeds = {label: ladder.baselines[name or ladder.baseline].ms / time.ms for name, label in baselines.items()}
        against = [f"{name} 的 {x:.2f} 倍" if chinese else f"{x:.2f}x {name}" for name, x in speeds.items()]
        rate = f"{ladder.rate_text(time)} {ladder.unit}"
        [score] = [each for each in last_scores(ladder) if each.baseline == (list(baselines)[-1] or ladder.baseline)]
        suite = [f"{x:.2f} 倍" if chinese else f"{x:.2f}x" for x in (score.mean, score.worst)]
        rows.append([translated if chinese else english, rate, ("；" if chinese else "; ").join(against), *suite])
    devices = " and ".join(dict.fromkeys(LADDERS[op].device for op, *_ in HEADLINES))
    if chinese:
        headings = ["内核", "最快的版本", "对比", "形状集的几何平均", "最差形状"]
        return f"测量设备：{devices}。\n\n{markdown_table(headings, rows)}"
    return on([devices], ["Kernel", "Best rung", "Against", "Suite's mean", "Suite's worst"], rows, left=3)


def software() -> str:
    ladder = LADDERS["triton-matmul"]
    peak = recorded("08", "ceilings").data["gflop_per_s"] / 1000
    copies = [each.copy_gb_per_s or 0 for each in LADDERS.values()]
    return (
        f"The software was torch {ladder.versions['torch']}, Triton {ladder.versions['triton']} and "
        f"{ladder.versions['compiler']}.\nA plain copy reached {median(copies):,.0f} GB/s (the median of all the "
        f"ladders' runs), and float32 multiply-adds {peak:.1f} TFLOP/s."
    )


def ladders() -> str:
    rows = []
    for op, ladder in LADDERS.items():
        rung, time = best(ladder)
        speeds = "; ".join(f"{other.ms / time.ms:.2f}x ({name})" for name, other in ladder.baselines.items())
        rate = f"{ladder.rate_text(time)} {ladder.unit}"
        rows.append([f"`{op}`", shape_of(ladder.shape), rung, speeds, f"{time.ms:.4g}", rate])
    headings = ["`gpulab bench`", "Shape", "Best rung", "Speed", "ms", "Rate"]
    return on([ladder.device for ladder in LADDERS.values()], headings, rows, left=4)


def suites() -> str:
    rows = [
        [
            f"`{op}`",
            score.version,
            score.baseline,
            len(score.speeds),
            f"{score.mean:.2f}x",
            f"{score.worst:.2f}x",
            ladder.suite[score.worst_shape].sizes_text,
        ]
        for op, ladder in LADDERS.items()
        for score in last_scores(ladder)
        if score.baseline != "torch's choice" and (score.baseline != COPY or ladder.op in AGAINST_A_COPY)
    ]
    headings = ["`gpulab bench`", "Rung", "Against", "Shapes", "Geometric mean", "Worst", "Worst shape"]
    return on([ladder.device for ladder in LADDERS.values()], headings, rows, left=3)


def pipeline() -> str:
    run = recorded("10", "end_to_end")
    times = {name: ms for name, ms in run.data["ms"].items() if re.match(r"\d ", name)}
    rows = [[name, f"{ms:.0f}", f"{max(times.values()) / ms:.1f}x"] for name, ms in times.items()]
    return on([run.device], ["Version", "ms", "Gain in all"], rows)


def model() -> str:
    run = recorded("20", "ladder")
    times = {name: time["ms"] for name, time in run.data["decode"].items()}
    rows = [[name, f"{ms:.2f}", f"{times['stock generate'] / ms:.1f}x"] for name, ms in times.items()]
    compiled = [
        [label, "{:.1f}x".format(decode["torch.compile"]["ms"] / decode["ours"]["ms"])]
        for name, label in (("compiled_generate", "through `generate`"), ("compiled_loop", "in a bare loop"))
        for decode in [recorded("20", name).data["decode"]]
    ]
    device = f"{run.device}, with {run.data['weights']} and transformers {run.data['transformers']}"
    steps = on([device], ["Each `+` adds to the row above", "ms a token", "Gain in all"], rows)
    headings = ["`torch.compile` with graphs", "Speed-up of our engine, in the same run"]
    return f"{steps}\n\n{markdown_table(headings, compiled, [1])}"


def serving() -> str:
    run = recorded("27", "throughput")
    rates: dict[str, dict[int, str]] = {}
    for row in run.data["rows"]:
        name = "transformers" if row["program"] == "transformers" else f"our engine, {row['program']}"
        rates.setdefault(name, {})[row["batch"]] = f"{row['tokens_a_second']:,}"
    batches = list(rates["transformers"])
    rows = [[name, *(found.get(batch, "") for batch in batches)] for name, found in rates.items()]
    return on(
        [f"{run.device}, with {run.data['weights']}"], ["Tokens a second", *(f"Batch {n}" for n in batches)], rows
    )


def accuracy() -> str:
    run = recorded("27", "accuracy")
    rows = [[name, f"{row['perplexity']:.2f}", f"{row['agreement']:.1%}"] for name, row in run.data["rows"].items()]
    return on([f"an {run.device}, with {run.data['weights']}"], ["Weights", "Perplexity", "Top-1 agreement"], rows)


def searches() -> str:
    logs, rows = list(map(read_log, sorted(ROOT.glob("part*/19-*/recorded/searches/*.json")))), []
    for log in logs:
        (rival,) = log.rivals.values()
        rows.append([f"`{log.subject}`", len(log.attempts) - 1, f"{log.seconds:.0f} s", f"{log.speedup:.2f}x", rival])
    headings = ["Exercise", "Attempts", "Took", "Over the untuned start", "Against the chapter's rung"]
    return on([log.device for log in logs], headings, rows)


TABLES: dict[str, Callable[[], str]] = {
    **{
        table.__name__: table
        for table in (headlines, software, ladders, suites, pipeline, model, serving, accuracy, searches)
    },
    "headlines_zh": lambda: headlines(chinese=True),
}


def main() -> None:
    for page in PAGES:
        old = read_utf8(ROOT / page)
        new = re.sub(
            r"(?s)(<!-- figures: (\w+) -->).*?<!-- end -->", lambda m: f"{m[1]}\n{TABLES[m[2]]()}\n\n<!-- end -->", old
        )
        if new != old and "--check" in sys.argv:
            sys.exit(f"The figures in {page} are not those of the recordings. Run scripts/write_figures.py.")
        if new != old:
            write_whole(ROOT / page, new)


if __name__ == "__main__":
    main()
