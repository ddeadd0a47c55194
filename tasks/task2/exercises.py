"""Task 2's own exercise: a change of layout that differs with the student."""

import numpy as np

from gpulab.exercises.personal import Personal
from gpulab.exercises.spec import Budget, Case, Exercise, Mistake, Output, unseen

# Where in[row][col] goes, and the same for a whole matrix.
LAYOUTS = {
    "out[col][rows - 1 - row]": lambda x: x.T[:, ::-1],
    "out[cols - 1 - col][row]": lambda x: x.T[::-1],
    "out[cols - 1 - col][rows - 1 - row]": lambda x: x.T[::-1, ::-1],
}


def statement(layout, scale, offset, slope, period):
    return f"""`in` has `rows` rows of `cols` floats, and `out` has `cols` rows of `rows`. Both are stored row by row.

1. The element `in[row][col]` goes to **`{layout}`**.
2. On the way, multiply it by **{scale}** and add **{offset}**.
3. But where `(row + {slope} * col) % {period}` is 1, store 0 instead.

The budget is that of `transpose`: whole cache lines in both directions, and no bank conflicts."""


def cases(rng, target, layout, scale, offset, slope, period):
    drawn = unseen(rng, 34, 99), unseen(rng, 66, 129)
    for rows, cols in [(1, 1), (2, 3), (1, 65), (33, 1), (31, 33), (65, 63), drawn, (128, 192)]:
        x = rng.integers(1, 1000, (rows, cols))  # small whole numbers, so that float32 is exact
        row, col = np.indices(x.shape)
        out = Output(LAYOUTS[layout](np.where((row + slope * col) % period == 1, 0, scale * x + offset)))
        budgets = (
            Budget("global_transactions", x.size // 14, "Read along rows and write along rows, through a tile."),
            Budget("lds_bank_conflicts", 0, "A column of the tile lies in too few banks. Pad it, or swizzle."),
        )
        arguments = {"in": x.astype(np.float32), "out": out, "rows": rows, "cols": cols}
        yield Case(f"rows = {rows}, cols = {cols}", arguments, budgets if rows == 128 else ())


CHOICES = {
    "layout": list(LAYOUTS),
    "scale": range(2, 1000),
    "offset": range(1, 1000),
    "slope": range(2, 7),
    "period": range(7, 30),
}
EXERCISES = [
    Exercise(
        id="my-layout",
        title="Your own rotation or reflection",
        parameters="const float* in, float* out, int rows, int cols",
        cases=Personal(CHOICES, statement, cases),
        hints=(
            "Get it right with one thread an element first. The verdict then tells you how far the budget is.",
            "Start from the padded transpose. Do the arithmetic as you fill the tile, where `row` and `col` are known.",
            "Mirror only the final index. Lanes that write backwards through a cache line still share that line.",
        ),
        mistakes=(
            Mistake("no padding", {"[TILE + 1]": "[TILE]"}, "bank conflicts, and the budget"),
            Mistake("no barrier", {"__syncthreads();": ""}, "tile["),
        ),
    )
]
