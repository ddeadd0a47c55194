"""Exercises whose answer is a Python function, in a small course of their own."""

import json
from dataclasses import replace

import numpy as np
import pytest

import gpulab
from gpulab.exercises.catalogue import find_exercise
from gpulab.exercises.python_spec import Built, Call, Folder

EXERCISES = """
from gpulab.exercises.python_spec import Call, File
from gpulab.exercises.spec import Exercise

def cases(rng, target):
    for n in (1, 3, 50):
        x = rng.integers(1, 10**9, n)
        yield Call(f"n = {n}", {"path": File("x.txt", " ".join(map(str, x)))}, x.sum(), advice="Add them all.")

EXERCISES = [Exercise("total", "Add up", "path", cases, ("One", "Two"), (), language="python")]
"""
COUNTER = """
class Counter:
    def __init__(self, start): self.count = start
    def tick(self): self.count += 1
    def report(self): return {"count": self.count}
"""
SOLUTION = "def solve(path):\n    return sum(map(int, path.read_text().split()))\n"


@pytest.fixture(autouse=True)
def course(write, tmp_path, monkeypatch):
    for name, text in {
        "course.toml": 'format = 1\n[tasks.task0]\nchapters = ["one"]\n',
        "one/exercises.py": EXERCISES,
        "one/counter.py": COUNTER,
        "one/starters/total.py": "def solve(path):\n    return 0\n",
        "one/solutions/total.py": SOLUTION,
    }.items():
        write(text, name, header=False)
    monkeypatch.setenv("GPULAB_COURSE", str(tmp_path))


@pytest.fixture
def check(write):
    def check(text, *calls, **changes):
        exercise = replace(find_exercise("total"), **changes, **({"cases": lambda *_: calls} if calls else {}))
        return gpulab.check(exercise, write(text, "mine.py", header=False))

    return check


def test_commands_find_check_and_remember_a_python_answer(cli, answers):
    answers.mkdir()
    (answers / "total.py").write_text(SOLUTION, encoding="utf-16")
    assert cli("check", "total").stdout == "total  passed on fresh inputs\n"
    (row,) = json.loads(cli("list", "--json").stdout)["exercises"]
    assert (row["language"], row["status"], row["solution"]) == ("python", "passed", "one/solutions/total.py")


def test_verdict_names_the_smallest_failing_case_and_inputs_are_fresh(check):
    first, second = (check("def solve(path):\n    return int(path.read_text().split()[0])\n") for _ in range(2))
    assert first.failure.text.startswith("n = 3: expected ") and first.failure.advice == "Add them all."
    assert first.failure.text != second.failure.text


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("def solve(path)\n    pass\n", "compile-error", "line 1: SyntaxError"),
        ("import json\ndef solve(path):\n    json.loads('')\n", "crash", "n = 1: line 3: JSONDecodeError"),
        ("\nimport no_such_module\n", "crash", "line 2: ModuleNotFoundError"),
        ("def solve():\n    pass\n", "compile-error", "defines solve(path)"),
        ("def other(path):\n    pass\n", "compile-error", "defines solve(path)"),
        ("def solve(path):\n    print('hello')\n", "wrong-result", "`return`?\n  It printed:\n      hello"),
        ("def solve(path):\n    return {1}\n", "wrong-result", "solve returned a set"),
        ("import sys\ndef solve(path):\n    sys.exit(0)\n", "crash", "line 3: SystemExit"),
        ("import os\ndef solve(path):\n    os._exit(0)\n", "crash", "n = 1: the process exited with status 0"),
    ],
)
def test_errors_name_their_cause(check, text, kind, words):
    verdict = check(text)
    assert verdict.failure.kind == kind and words in str(verdict)


def test_endless_loop_costs_one_verdict(check):
    verdict = check("def solve(path):\n    while True: path.exists()\n", seconds=0.5)
    assert verdict.failure.kind == "timeout" and "still running after 0.5 s" in str(verdict)


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        ("{'a': (x * 1.0001, True), 3: 'k'}", "passed"),
        ("{'a': (x * 1.01, True), 3: 'k'}", "result['a'][0][0]: expected 1, got 1.01"),
        ("{'a': (x * float('nan'), True), 3: 'k'}", "got nan"),
        ("{'a': (x[:1], True), 3: 'k'}", "expected 2 items, got 1"),
        ("{'a': (x, 'True'), 3: 'k'}", "expected True, got 'True'"),
        ("{'a': (x, True), '3': 'k'}", "the key 3 is missing"),
        ("{'a': (x, True), 3: 'k', 4: 0}", "the key 4 does not belong"),
    ],
)
def test_nested_values_are_compared_item_by_item(check, returned, words):
    call = Call("two", {"x": np.array([1.0, 2.0])}, {"a": [[1.0, 2.0], True], 3: "k"}, relative=1e-3)
    assert words in str(check(f"def solve(x):\n    return {returned}\n", call))


def test_built_object_reports_to_the_judge(check):
    def judge(returned):
        return None if returned.reports["counter"]["count"] == 6 else "it did not tick once"

    call = Call("from 5", {"counter": Built("counter.py:Counter", {"start": 5})}, judge=judge)
    assert check("def solve(counter):\n    counter.tick()\n", call).passed
    assert "from 5: it did not tick once" in str(check("def solve(counter):\n    pass\n", call))


def test_child_gets_its_files_and_not_the_expected_value(check):
    call = Call("folder", {"folder": Folder({"a/b.txt": "input-marker"})}, "expected-marker")
    text = """
        def solve(folder):
            everything = b"".join(p.read_bytes() for p in folder.cwd().rglob("*") if p.is_file())
            return [(folder / "a/b.txt").read_text(), b"expected" + b"-marker" in everything]
    """
    assert "got ['input-marker', False]" in str(check(text, call))
