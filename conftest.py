"""Applies to the unit tests and to the notebooks, whose kernels inherit this process's environment."""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict

import lesson_claims
import pytest

from gpulab.machine.detection import target_name

collect_ignore_glob = ["*.mine*.ipynb", "*.new*.ipynb"]  # left by an update
collect_ignore_glob += ["part*/*/data"]  # a template project has tests, which run once it is installed
# The Chinese notebooks have the English ones' code. These run with their folders, and any other runs when it is named.
TWINS = ("01", "02", "task1", "03", "09", "13", "16", "24", "b")
# `pytest -m quick`: the cheaper tests of each layer, and one lesson. Each is the start of a test's id.
QUICK = (
    *("start.ipynb", "part0-intro/02-first-kernel/", "tasks/task1/"),
    *(f"tests/{folder}/" for folder in ("distribution", "machine", "troubleshooting")),
    *(f"tests/test_{name}.py" for name in ("cli", "course", "layers")),
    *(f"tests/emulator/test_{name}.py" for name in ("counts", "findings")),
    *(f"tests/exercises/test_{name}.py" for name in ("checker", "python_exercises")),
    *(f"tests/traces/test_{name}.py" for name in ("analysis", "readers")),
    *(f"tests/measure/test_{name}.py" for name in ("experiments", "roofline")),
    *("tests/agent/test_loop.py", "tests/grading/test_gradebook.py", "tests/notebook/test_magics.py"),
    *("tests/porting/test_leftovers.py", "tests/tritonkit/test_interpreter.py"),
)


def pytest_ignore_collect(collection_path):
    name = collection_path.name
    return True if name.endswith(".zh-CN.ipynb") and re.split("[-.]", name)[0] not in TWINS else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    take_architectures_in_turn(items)
    for item in items:
        if item.nodeid.startswith(QUICK) and not item.get_closest_marker("slow"):
            item.add_marker("quick")
        # A notebook's cells run in order in one kernel, and a module's tests share fixtures. Exercises are spread out.
        if item.path.name != "test_every_exercise.py":
            item.add_marker(pytest.mark.xdist_group(item.nodeid.partition("::")[0].replace("/", ".")))


def take_architectures_in_turn(items):
    """Under `archs_in_turn(n)`, each case of a slow test keeps n of its architectures. The rest are `exhaustive`."""
    cases = defaultdict(list)
    for item in items:
        if item.get_closest_marker("archs_in_turn") and item.get_closest_marker("slow"):
            others = {name: value for name, value in item.callspec.params.items() if name != "arch"}
            cases[item.function, *map(id, others.values())].append(item)
    for turn, case in enumerate(cases.values()):
        [kept] = case[0].get_closest_marker("archs_in_turn").args
        for place, item in enumerate(case):
            if (place + turn) % len(case) >= kept:
                item.add_marker("exhaustive")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """After a notebook's cell, its claims run in the same kernel. No output may show a new wrong result."""
    yield
    if item.path.suffix != ".ipynb":
        return
    shown, stored = map(lesson_claims.wrong_results, (item.test_outputs, item.cell.outputs))
    if len(shown) > len(stored):
        pytest.fail("\n".join(shown), pytrace=False)
    for claim in lesson_claims.tagged(item.cell):
        call = lesson_claims.call_of(item.path, claim)
        reply = item.parent.kernel.kc.execute_interactive(call, silent=True, output_hook=lambda _: None)["content"]
        if reply["status"] != "ok":
            pytest.fail("\n".join([f"The claim {claim} does not hold.", *reply["traceback"]]), pytrace=False)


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
        os.environ["GPULAB_LANG"] = "en"  # a Chinese notebook changes it for itself
        os.environ.setdefault("GPULAB_EXTRAS", "off")  # .ci/run tests the heavy tools
        return (yield)
