"""Task 4's own exercise: a reduction of each row that differs with the student."""

import numpy as np

from gpulab.exercises.personal import Personal
from gpulab.exercises.spec import Budget, Case, Exercise, Mistake, Output, unseen

OPERATIONS = {"sum": np.sum, "maximum": np.max, "minimum": np.min}


def statement(operation, scale, offset, padding, period):
    return f"""`in` has `rows` rows of `cols` floats. Each row is followed by **{padding}** floats of padding, so
row `r` starts at `in[r * (cols + {padding})]`.

1. Leave out each column `c` for which `c % {period}` is {period - 1}.
2. Turn every other element `x` into **`{scale} * x - {offset}`**.
3. Store the **{operation}** of each row's values in `out[r]`.

The budget on cache lines asks that neighbouring lanes read neighbouring columns."""


def cases(rng, target, operation, scale, offset, padding, period):
    drawn = unseen(rng, 6, 40), unseen(rng, 66, 300)
    for rows, cols in [(1, 1), (2, 31), (3, 33), (2, 63), (5, 65), (150, 20), drawn, (257, 257), (24, 1027)]:
        # Small whole numbers, so that float32 is exact. Rows take turns at being all negative and all positive.
        x = rng.integers(1, 60, (rows, cols + padding)) * (-1) ** np.arange(1, rows + 1)[:, None]
        x[1::2] += offset // scale
        if rows == cols == 257:  # random rows repeat their extremes, so here each column in turn decides one alone
            np.fill_diagonal(x, x.min(axis=1) - 1 if operation == "minimum" else x.max(axis=1) + 1)
        kept = x[:, :cols][:, np.arange(cols) % period != period - 1]
        out = Output(OPERATIONS[operation](scale * kept - offset, axis=1))
        budget = Budget("global_transactions", rows * cols // 6, "Give each row a wave or a block, not a thread.")
        arguments = {"in": x.astype(np.float32), "out": out, "rows": rows, "cols": cols}
        yield Case(f"rows = {rows}, cols = {cols:,}", arguments, (budget,) if cols == 1027 else ())


CHOICES = {
    "operation": list(OPERATIONS),
    "scale": range(2, 100),
    "offset": range(1, 5000),
    "padding": range(1, 33),
    "period": range(3, 20),
}
EXERCISES = [
    Exercise(
        id="my-reduction",
        title="Your own reduction of rows",
        parameters="const float* in, float* out, int rows, int cols",
        cases=Personal(CHOICES, statement, cases),
        hints=(
            "Give each row a block. Each thread folds its own columns, and then the block folds its threads.",
            "A thread with no column must bring a value that changes nothing: 0, `-INFINITY` or `INFINITY`.",
            "Skip a column inside the loop, and never return early: every thread must reach the barrier.",
        ),
        mistakes=(
            Mistake("five shuffle steps", {"warpSize / 2": "16"}, "depends on the wave size"),
            Mistake("skips a column", {"!= PERIOD - 1": "!= PERIOD - 1 && col != 200"}, "expected"),
            Mistake("no padding", {"(cols + PADDING)": "cols"}, "expected"),
            Mistake("no barrier", {"__syncthreads();": ""}, "of_wave["),
        ),
    )
]
