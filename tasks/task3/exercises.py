"""Task 3's own exercise: a question about a kernel trace that differs with the student."""

import runpy
import statistics
from pathlib import Path

from gpulab.exercises.personal import Personal
from gpulab.exercises.python_spec import Call
from gpulab.exercises.spec import Exercise, Mistake, unseen

TRACES = runpy.run_path(str(Path(__file__).parents[2] / "part2-profiling/09-rocprof/exercises.py"))
GROUPS = {
    "Kernel_Name": lambda dispatch: dispatch.name,
    "Stream_Id": lambda dispatch: str(dispatch.stream),
    "Workgroup_Size_X": lambda dispatch: str(dispatch.block[0]),
}
SUMMARIES = {"total": sum, "longest": max, "shortest": min, "median": statistics.median}


def statement(warm_up, shortest, overhead, group, summary):
    return f"""`path` is a kernel trace in rocprofv3's CSV layout. Its rows are in no order.

1. Leave out the **{warm_up}** dispatches that start first: they are the warm-up.
2. Of the rest, leave out those that last less than **{shortest} ns**.
3. Take **{overhead} ns** off each remaining duration, for the profiler's own cost.
4. Group them by the column **`{group}`**, as text.

Return a dict that has, for each group, a list of two numbers: how many dispatches it has, and the **{summary}** of
their durations."""


def cases(rng, target, warm_up, shortest, overhead, group, summary):
    for count, shuffled in [(warm_up + 3, False), (warm_up + 20, True), (unseen(rng, 200, 400), True)]:
        dispatches = TRACES["one_stream"](rng, count, longest=3 * shortest)
        for each in dispatches:
            each.stream, each.block = int(rng.integers(1, 4)), (int(rng.choice([64, 128, 256])), 1, 1)
        # Either side of both limits.
        edges = zip(dispatches[warm_up - 1 :], (2 * shortest, 2 * shortest, shortest, shortest - 1), strict=False)
        for each, duration in edges:
            each.end = each.start + duration
        kept = [each for each in dispatches[warm_up:] if each.end - each.start >= shortest]
        times = {GROUPS[group](each): [] for each in kept}
        for each in kept:
            times[GROUPS[group](each)].append(each.end - each.start - overhead)
        expected = {key: [len(own), SUMMARIES[summary](own)] for key, own in times.items()}
        label = f"{count} dispatches{', rows out of order' if shuffled else ''}"
        yield Call(label, {"path": TRACES["kernel_trace"](rng, dispatches, shuffled)}, expected)


CHOICES = {
    "warm_up": range(2, 40),
    "shortest": range(1000, 5000),
    "overhead": range(100, 1000),
    "group": list(GROUPS),
    "summary": list(SUMMARIES),
}
EXERCISES = [
    Exercise(
        id="my-trace",
        title="Your own question about a trace",
        parameters="path",
        language="python",
        cases=Personal(CHOICES, statement, cases),
        hints=(
            "`csv.DictReader` gives each row as a dict of text. Turn the two timestamps into `int`.",
            "Sort the rows by their starts before you drop the warm-up, and drop it before the short ones.",
            "A dispatch of exactly the limit stays. Compare its duration before you take the overhead off.",
        ),
        mistakes=(
            Mistake("unsorted", {'rows.sort(key=lambda row: int(row["Start_Timestamp"]))': "pass"}, "out of order"),
            Mistake("drops the limit itself", {">= SHORTEST": "> SHORTEST"}, "dispatches"),
        ),
    )
]
