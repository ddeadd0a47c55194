"""Task 6's own exercise: a masked operation on rows, in Triton, that differs with the student."""

import numpy as np

from gpulab.exercises.personal import Personal
from gpulab.exercises.spec import Budget, Case, Exercise, Mistake, Output, unseen

OPERATIONS = {"sum": (np.sum, 0), "maximum": (np.max, -np.inf), "minimum": (np.min, np.inf)}


def statement(operation, slope, period, scale, fill):
    return f"""`x` and `out` are 2-D float32 tensors of one shape, with 2 to 1,024 columns. `out` is contiguous,
and `x` may be any view.

1. An element is *masked* where `(col + {slope} * row) % {period}` is 1. There, store **{fill}**.
2. For each row, find the **{operation}** of its elements that are not masked.
3. At each of those, store **{scale}** times the element, minus that {operation}.

The budget allows each element to be loaded once."""


def cases(rng, target, operation, slope, period, scale, fill):
    drawn = unseen(rng, 4, 9), unseen(rng, 66, 1000)
    for rows, cols, transposed in [(1, 2, False), (3, 33, False), (*drawn, True), (4, 1024, False)]:
        # Small whole numbers, so that float32 is exact. Rows take turns at being all negative and all positive.
        x = rng.integers(1, 1000, (rows, cols)) * (-1.0) ** np.arange(1, rows + 1)[:, None]
        row, col = np.indices(x.shape)
        kept, (reduce, neutral) = (col + slope * row) % period != 1, OPERATIONS[operation]
        out = Output(np.where(kept, scale * x - reduce(np.where(kept, x, neutral), axis=1, keepdims=True), fill))
        budget = Budget("elements_loaded", x.size, "Keep the row in one block, and use it twice.")
        arguments = {"x": np.array(x, np.float32, order="F" if transposed else "C"), "out": out}
        label = f"rows = {rows}, cols = {cols:,}{', a transposed view' if transposed else ''}"
        yield Case(label, arguments, (budget,) if cols == 1024 else ())


CHOICES = {
    "operation": list(OPERATIONS),
    "slope": range(2, 7),
    "period": range(7, 30),
    "scale": range(2, 1000),
    "fill": range(1, 1000),
}
EXERCISES = [
    Exercise(
        id="my-triton",
        title="Your own masked rows in Triton",
        parameters="x, out",
        language="triton",
        cases=Personal(CHOICES, statement, cases),
        hints=(
            "Start from `triton-softmax`: one program a row, and a block of `triton.next_power_of_2(cols)`.",
            "There are two masks. One says what lies inside the row, for the store; the other what counts.",
            "Load with the second, and an `other` that leaves your operation alone. Pass both of `x`'s strides.",
        ),
        mistakes=(
            Mistake("assumes a contiguous x", {"col * col_stride": "col"}, "a transposed view"),
            Mistake("masked elements left unwritten", {"mask=inside)": "mask=kept)"}, "never written"),
        ),
    )
]
