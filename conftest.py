"""Applies to the unit tests and to the notebooks, whose kernels inherit this process's environment."""

import os
import tempfile

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop():
    """No test may see or change the learner's own answers and results."""
    with tempfile.TemporaryDirectory(prefix="gpulab-tests-") as folder:
        os.environ["GPULAB_ANSWERS"] = os.path.join(folder, "answers")
        os.environ["GPULAB_RESULTS"] = os.path.join(folder, "results")
        os.environ["IPYTHONDIR"] = os.path.join(folder, "ipython")
        os.environ.setdefault("GPULAB_EXTRAS", "off")  # .ci/run tests the heavy tools
        return (yield)
