"""Records the two searches that the lesson plots. On a GPU: `python record.py [EXERCISE...]`."""

import sys
import tempfile
from pathlib import Path

import gpulab
from gpulab.agent.optimizer import optimize
from gpulab.hip.sources import content_hash
from gpulab.measure.experiments import versions

HERE = Path(__file__).resolve().parent
KERNELS = HERE.parents[1] / "part3-kernels"
SEARCHES = {  # the untuned start, and the rung that was tuned by hand
    "gemm": (HERE / "kernels/gemm_untuned.hip", KERNELS / "14-gemm/kernels/gemm_6_double_buffer.hip"),
    "reduce-sum": (HERE / "kernels/sum_untuned.hip", KERNELS / "11-reduction/kernels/sum_5_float4.hip"),
}
SECONDS = {"gemm": 46, "reduce-sum": 13}


def record(exercise):
    def tell(log):
        attempt = log.attempts[-1]
        print(
            f"{attempt.seconds:5.1f} s  {attempt.candidate}: {attempt.outcome}, {attempt.score or attempt.reason[:60]!r}"
        )

    start, rung = SEARCHES[exercise]
    with tempfile.TemporaryDirectory() as out:
        log = optimize(exercise, start, out=out, against=[rung], seconds=SECONDS[exercise], on_attempt=tell).log
    log.versions |= versions(gpulab.target().name) | {file.name: content_hash(file) for file in (start, rung)}
    log.save(HERE / "recorded" / f"{exercise}.json")
    print(f"{log.speedup:.2f}x the start and {log.rivals[rung.name]} {rung.name}, in {log.seconds} s")


if __name__ == "__main__":
    if not gpulab.target().gpu:
        sys.exit("Recording needs a GPU. The emulator counts; it does not time.")
    for exercise in sys.argv[1:] or SEARCHES:
        record(exercise)
