"""Task 1's own exercise: an elementwise formula that differs with the student."""

import numpy as np

from gpulab.exercises.personal import Personal
from gpulab.exercises.spec import AWKWARD_SIZES, Case, Exercise, Mistake, Output, unseen

ORDERS = {
    "n - 1 - i": lambda i, n: n - 1 - i,
    "(i + 1) % n": lambda i, n: (i + 1) % n,
    "i / 2": lambda i, n: i // 2,
    "(3 * i) % n": lambda i, n: 3 * i % n,
}
OPERATIONS = {"sum": np.add, "product": np.multiply, "larger": np.maximum, "smaller": np.minimum}


def statement(order, operation, scale, offset, period):
    return f"""`x`, `y` and `out` hold `n` floats each. For every index `i`:

1. Take the **{operation}** of `x[{order}]` and `y[i]`.
2. Multiply it by **{scale}**, add **{offset}**, and store that in `out[i]`.
3. But where `i % {period}` is {period - 1}, store 0 instead."""


def cases(rng, target, order, operation, scale, offset, period):
    for n in (*AWKWARD_SIZES, unseen(rng, 1028, 6000), 20_011):
        x, y = rng.integers(1, 100, (2, n))  # small whole numbers, so that float32 is exact
        i = np.arange(n)
        result = scale * OPERATIONS[operation](x[ORDERS[order](i, n)], y) + offset
        out = Output(np.where(i % period == period - 1, 0, result))
        yield Case(f"n = {n:,}", {"x": x.astype(np.float32), "y": y.astype(np.float32), "out": out, "n": n})


CHOICES = {
    "order": list(ORDERS),
    "operation": list(OPERATIONS),
    "scale": range(2, 1000),
    "offset": range(1, 1000),
    "period": range(3, 20),
}
EXERCISES = [
    Exercise(
        id="my-formula",
        title="Your own elementwise kernel",
        parameters="const float* x, const float* y, float* out, int n",
        cases=Personal(CHOICES, statement, cases),
        hints=(
            "Start from `vector-add`: one thread for each `i`, a guard, and enough blocks to cover `n`.",
            "Only the index into `x` changes. The larger and the smaller of two floats are `fmaxf` and `fminf`.",
            "An element that should be 0 must still be written: `out` arrives full of rubbish.",
        ),
        mistakes=(
            Mistake("no guard", {"if (i >= n) return;": ""}, "out-of-bounds"),
            Mistake("zeros left unwritten", {"out[i] = blank ? 0 :": "if (!blank) out[i] ="}, "never written"),
        ),
    )
]
