"""Applies to the unit tests and to the notebooks, whose kernels inherit this process's environment."""

import os
import subprocess
import sys
import tempfile

import pytest

from gpulab.machine.detection import target_name

collect_ignore_glob = ["*.mine*.ipynb", "*.new*.ipynb"]  # left by an update


def pytest_xdist_auto_num_workers():
    """A notebook may need 8 GB of the GPU's memory, so no more run at once than fit."""
    if target_name() == "cpu":
        return None
    ask = [sys.executable, "-c", "import torch; print(torch.cuda.mem_get_info()[0])"]
    free = subprocess.run(ask, capture_output=True, text=True).stdout.strip()
    return max(1, min(len(os.sched_getaffinity(0)), int(free) // 8_000_000_000)) if free.isdigit() else None


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop():
    """No test may see or change the learner's own answers and results."""
    with tempfile.TemporaryDirectory(prefix="gpulab-tests-") as folder:
        os.environ["GPULAB_ANSWERS"] = os.path.join(folder, "answers")
        os.environ["GPULAB_RESULTS"] = os.path.join(folder, "results")
        os.environ["IPYTHONDIR"] = os.path.join(folder, "ipython")
        os.environ.setdefault("GPULAB_EXTRAS", "off")  # .ci/run tests the heavy tools
        return (yield)
