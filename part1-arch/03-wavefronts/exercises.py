import numpy as np

from gpulab.exercises.spec import Budget, Case, Exercise, Mistake, Output, sizes, unseen


def wave_and_lane_cases(rng, target):
    for width, height in [(1, 1), (8, 3), (70, 1), (16, 16), (24, 5), (3, 100), (unseen(rng, 9, 90), 11), (128, 8)]:
        wave, lane = np.divmod(np.arange(width * height).reshape(height, width), target.wave_size)
        outputs = {"wave": Output(wave, dtype=np.int32), "lane": Output(lane, dtype=np.int32)}
        yield Case(f"width = {width}, height = {height}", {**outputs, "width": width, "height": height})


def repeat_values_cases(rng, target):
    def case(lengths, label, budgets=()):
        values = rng.standard_normal(len(lengths), np.float32)
        starts = np.cumsum([0, *lengths], dtype=np.int32)
        arguments = {"values": values, "starts": starts, "out": Output(values.repeat(lengths)), "runs": len(lengths)}
        return Case(label, arguments, budgets)

    yield case([1], "one run of 1")
    yield case([2, 0, 3], "runs of 2, 0 and 3")
    yield case([31, 33, 63, 65, 257], "runs of 31, 33, 63, 65 and 257")
    yield case(rng.integers(0, 9, 1027), "1,027 short runs")
    yield case(rng.integers(0, 40, runs := unseen(rng, 30, 200)), f"{runs} runs")
    lengths = rng.integers(20, 60, 512)
    lengths[5::64] = 8000
    advice = "A wave goes round as often as its longest run. Let the lanes of a wave share one run."
    yield case(lengths, "512 runs, 8 of them long", (Budget("instructions", 12_000, advice),))


def sign_bits_cases(rng, target):
    for n in sizes(target, rng):
        x = rng.standard_normal(n, np.float32)
        x[0], x[-1] = -1, 1 if n > 1 else -1
        x[n // 2 : -1 : 7] = 0
        words = np.packbits(np.pad(x > 0, (0, -n % 32)), bitorder="little").view("<u4")
        yield Case(f"n = {n:,}", {"in": x, "bits": Output(words, dtype=np.uint32), "n": n})


def keep_positive_cases(rng, target):
    for rows, cols in [(1, 1), (1, 31), (2, 33), (3, 63), (2, 65), (5, 257), (6, unseen(rng, 258, 999)), (67, 1027)]:
        x = rng.standard_normal((rows, cols), np.float32)
        x[:, 3::11], x[:, -1] = 0, 0.5
        kept = np.take_along_axis(np.maximum(x, 0), np.argsort(x <= 0, axis=1, kind="stable"), axis=1)
        budget = Budget("instructions", x.size // 4, "Every lane should take an element in every round.")
        arguments = {"in": x, "out": Output(kept), "rows": rows, "cols": cols}
        yield Case(f"rows = {rows}, cols = {cols:,}", arguments, (budget,) if cols == 1027 else ())


EXERCISES = [
    Exercise(
        id="wave-and-lane",
        title="Find each thread's wave and lane",
        parameters="int* wave, int* lane, int width, int height",
        cases=wave_and_lane_cases,
        hints=(
            "Threads are numbered like the elements of a matrix: `threadIdx.y` whole rows come before yours.",
            "That number, `t`, is also where you store. The wave is `t / warpSize`, and the lane is the remainder.",
        ),
        advice={
            "at row [1-9].*expected": (
                "Number the threads row by row, from both threadIdx.y and threadIdx.x. Waves are cut from that number."
            ),
        },
        mistakes=(
            Mistake("32 lanes assumed", {"warpSize": "32"}, "depends on the wave size"),
            Mistake("the lane from x alone", {"t % warpSize": "threadIdx.x % warpSize"}, "expected 8, got 0"),
            Mistake("ignores y", {"threadIdx.y * blockDim.x + ": ""}, "never written"),
        ),
    ),
    Exercise(
        id="repeat-values",
        title="Keep the lanes busy on uneven work",
        parameters="const float* values, const int* starts, float* out, int runs",
        cases=repeat_values_cases,
        hints=(
            "You cannot make the runs equal, but you can choose who shares one. Give each run a small block.",
            "Launch `<<<runs, 64>>>`. Then `run` is `blockIdx.x`, and all the lanes of a wave have the same `end`.",
            "Deal the run out like cards: start at `starts[run] + threadIdx.x`, and step by `blockDim.x`.",
        ),
        mistakes=(
            Mistake("a block of one thread", {"runs, 64": "runs, 1"}, "instructions, and the budget"),
            Mistake("blocks far larger than the runs", {"runs, 64": "runs, 1024"}, "instructions, and the budget"),
            Mistake("every lane writes everything", {"i += blockDim.x": "++i"}, "instructions, and the budget"),
            Mistake("steps over half the run", {"i += blockDim.x": "i += 128"}, "never written"),
        ),
    ),
    Exercise(
        id="fix-sign-bits",
        title="Mend a ballot",
        parameters="const float* in, unsigned* bits, int n",
        cases=sign_bits_cases,
        hints=(
            "If lane 0's own element is not positive, who stores the word? Move the test into the ballot.",
            "A wave of 64 lanes has two words to store, and an `unsigned` holds only the first.",
            "Lanes 0 and 32 each store `unsigned(votes >> lane)`, provided that their own `i` is below `n`.",
        ),
        mistakes=(
            Mistake("a 32-bit ballot", {"unsigned long long votes": "unsigned votes"}, "depends on the wave size"),
            Mistake("only lane 0 stores", {"lane % 32 == 0": "lane == 0"}, "bits[1] was never written"),
            Mistake("the low half twice", {"votes >> lane": "votes"}, "failed on emulated gfx942"),
            Mistake("spare waves store", {"i < n && lane": "lane"}, "out-of-bounds"),
        ),
    ),
    Exercise(
        id="keep-positive",
        title="Filter with a ballot",
        parameters="const float* in, float* out, int rows, int cols",
        cases=keep_positive_cases,
        hints=(
            "Lane `lane` takes column `first + lane`. Past the end of the row, let it take 0, which votes no.",
            "Your place is `kept`, plus the votes of the lanes below you: `__popcll(votes & ((1ull << lane) - 1))`.",
            "`kept` is a register, so each lane has its own. All must add `__popcll(votes)`, outside the `if`.",
        ),
        mistakes=(
            Mistake("a 32-bit shift", {"1ull << lane": "1u << lane"}, "depends on the wave size"),
            Mistake("a 32-bit count", {"__popcll": "__popc"}, "depends on the wave size"),
            Mistake("only keepers count", {"    kept +=": "    if (x > 0) kept +="}, "cols = "),
            Mistake("no guard", {"first + lane < cols": "true"}, "out-of-bounds"),
        ),
    ),
]
