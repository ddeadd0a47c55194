"""Records the two searches that the lesson plots. On a GPU: `python record.py [EXERCISE...]`.

A recorded search that was cut off is resumed, which needs the same model of GPU. Delete its log to begin anew.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import gpulab
from gpulab.agent.log import read_log
from gpulab.agent.optimizer import LOG_NAME, optimize
from gpulab.agent.report import line, summary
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
    (start, rung), seconds, path = SEARCHES[exercise], SECONDS[exercise], HERE / "recorded" / f"{exercise}.json"
    with tempfile.TemporaryDirectory() as out:
        if path.exists() and not (earlier := read_log(path)).stopped:
            shutil.copy(path, Path(out, LOG_NAME))
            seconds = max(seconds - earlier.seconds, 0)
        run = optimize(
            exercise, start, out=out, against=[rung], seconds=seconds, on_attempt=lambda log: print(line(log))
        )
    run.log.versions |= versions(gpulab.target().name) | {file.name: content_hash(file) for file in (start, rung)}
    run.log.save(path)
    print(summary(run.log))


if __name__ == "__main__":
    if not gpulab.target().gpu:
        sys.exit("Recording needs a GPU. The emulator counts; it does not time.")
    for exercise in sys.argv[1:] or SEARCHES:
        record(exercise)
