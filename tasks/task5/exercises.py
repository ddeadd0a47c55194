"""Task 5's own exercise: a matrix product whose layouts, mask and ending differ with the student."""

import numpy as np

from gpulab.exercises.personal import Personal
from gpulab.exercises.spec import Budget, Case, Exercise, Mistake, Output, unseen

ENDINGS = {"fmaxf(x, 0)": lambda x: np.maximum(x, 0), "fminf(x, 0)": lambda x: np.minimum(x, 0), "fabsf(x)": np.abs}


def statement(a_order, b_order, period, scale, offset, ending):
    a = "a[row * k + i]" if a_order == "row" else "a[i * m + row]"
    b = "b[i * n + col]" if b_order == "row" else "b[col * k + i]"
    return f"""A is `m` by `k`, stored **{a_order} by {a_order}**: A(row, i) is `{a}`.
B is `k` by `n`, stored **{b_order} by {b_order}**: B(i, col) is `{b}`. For each element of C:

1. Add up A(row, i) times B(i, col), leaving out each `i` for which `i % {period}` is {period - 1}.
2. Let `x` be **{scale}** times that sum, plus **{offset}**.
3. Store **`{ending}`** in `c[row * n + col]`.

The budget on bytes read asks for tiles of at least 16 by 16."""


def cases(rng, target, a_order, b_order, period, scale, offset, ending):
    drawn = unseen(rng, 18, 40), unseen(rng, 18, 40), unseen(rng, 30, 50)
    for m, n, k in [(1, 1, 1), (2, 3, 5), (17, 5, 33), (3, 33, 17), drawn, (48, 64, 64)]:
        a, b = rng.integers(-9, 10, (m, k)), rng.integers(-9, 10, (k, n))  # small whole numbers: float32 is exact
        kept = np.arange(k) % period != period - 1
        c = Output(ENDINGS[ending](scale * (a[:, kept] @ b[kept]) + offset))
        a, b = (
            np.array(x if order == "row" else x.T, np.float32, order="C") for x, order in ((a, a_order), (b, b_order))
        )
        budget = Budget("global_bytes_used", m * n * k * 2 // 3, "Load tiles of A and B into LDS, and reuse them.")
        arguments = {"a": a, "b": b, "c": c, "m": m, "n": n, "k": k}
        yield Case(f"m = {m}, n = {n}, k = {k}", arguments, (budget,) if k == 64 else ())


CHOICES = {
    "a_order": ["row", "column"],
    "b_order": ["row", "column"],
    "period": range(3, 30),
    "scale": range(2, 1000),
    "offset": range(1, 1000),
    "ending": list(ENDINGS),
}
EXERCISES = [
    Exercise(
        id="my-gemm",
        title="Your own tiled product",
        parameters="const float* a, const float* b, float* c, int m, int n, int k",
        cases=Personal(CHOICES, statement, cases),
        hints=(
            "Start from chapter 14's LDS tiles. The layouts change only the two lines that fill the tiles.",
            "To leave a term out, put 0 in A's tile for that `i`, just as you do past the edge of the matrix.",
            "The ending belongs after the loop over tiles, once the sum is whole.",
        ),
        mistakes=(
            Mistake("one barrier", {"__syncthreads();  // before the tiles are filled again": ""}, "race"),
            Mistake("small tiles", {"TILE = 16": "TILE = 8"}, "the budget is"),
            Mistake("mask by place in the tile", {"a_i % PERIOD": "x % PERIOD"}, "expected"),
        ),
    )
]
