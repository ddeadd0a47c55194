"""Checks an answer that is a Python function, in a worker."""

import json
import pickle
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gpulab.exercises.plain_data import decode
from gpulab.exercises.python_judging import judge_call
from gpulab.exercises.python_spec import Built, Call, File, Folder, Returned
from gpulab.exercises.python_worker import ANSWER
from gpulab.exercises.spec import Exercise
from gpulab.exercises.verdict import PYTHON, Failure, Outcome
from gpulab.files import read_text, write_whole
from gpulab.hip.diagnostics import quote_line
from gpulab.machine.process import PATIENCE, Finished, is_confined, run_child
from gpulab.machine.targets import Target

_GRACE_SECONDS = 3.0  # for the worker to start, and to say where it was when time ran out
_LOOP_ADVICE = "Look for a loop that never ends."


def try_python(exercise: Exercise, source: Path, target: Target, seed: int) -> tuple[Outcome, str]:
    """The outcome, and what the answer printed."""
    calls = list(exercise.cases(np.random.default_rng(seed), target))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = [
            {key: _placed(value, folder / "inputs" / str(number) / key) for key, value in call.arguments.items()}
            for number, call in enumerate(calls)
        ]
        # The chapter's folder holds the solutions, so the worker gets copies of just the files that it needs.
        built = [value for call in calls for value in call.arguments.values() if isinstance(value, Built)]
        for file in {value.factory.partition(":")[0] for value in built}:
            write_whole(folder / "chapter" / file, read_text(exercise.folder / file))
        # A grader's machine may be busy, so there the alarm counts CPU time.
        alarm = ("PROF", exercise.seconds * PATIENCE) if is_confined() else ("REAL", exercise.seconds)
        plan = {"cases": cases, "chapter": folder / "chapter", "alarm": alarm}
        write_whole(folder / "plan.pickle", pickle.dumps(plan))
        write_whole(folder / ANSWER, read_text(source))
        finished = run_child(
            [sys.executable, "-u", "-m", "gpulab.exercises.python_worker"],
            scratch=folder,
            seconds=exercise.seconds + _GRACE_SECONDS,
            env=target.environment,
        )
        return Outcome(PYTHON, _first_failure(exercise, calls, folder, finished, source)), finished.stdout


def _placed(value: Any, folder: Path) -> Any:
    """The argument as the worker gets it: files are written, and become paths."""
    if isinstance(value, File):
        write_whole(folder / value.name, value.content)
        return folder / value.name
    if isinstance(value, Folder):
        folder.mkdir(parents=True)
        for name, content in value.files.items():
            write_whole(folder / name, content)
        return folder
    return value


def _result(path: Path) -> dict[str, Any] | None:
    try:
        return dict(json.loads(path.read_text()))
    except (OSError, ValueError):  # the worker ended before or while it wrote this
        return None


def _first_failure(
    exercise: Exercise, calls: Sequence[Call], folder: Path, finished: Finished, source: Path
) -> Failure | None:
    if result := _result(folder / "loading.json"):
        return _error(exercise, "", result, source)
    for number, call in enumerate(calls):
        result = _result(folder / f"{number}.json")
        if result is None:
            return _ending(exercise, call, finished)
        if "kind" in result:
            return _error(exercise, f"{call.label}: ", result, source)
        if failure := judge_call(call, Returned(decode(result["value"]), decode(result["reports"]))):
            return failure
    return None


def _error(exercise: Exercise, case: str, result: dict[str, Any], source: Path) -> Failure:
    kind, line = result["kind"], result.get("line")
    if kind == "signature":
        return Failure("compile-error", f"An answer defines solve({exercise.parameters}), with those parameters.")
    what = f"still running after {exercise.seconds:g} s" if kind == "timeout" else result["error"]
    text = "\n".join([f"{case}line {line}: {what}", *quote_line(source, line)]) if line else f"{case}{what}"
    return Failure(kind, text, _LOOP_ADVICE if kind == "timeout" else "")


def _ending(exercise: Exercise, call: Call, finished: Finished) -> Failure:
    if finished.exceeded == "time":
        return Failure("timeout", f"{call.label}: still running after {exercise.seconds:g} s", _LOOP_ADVICE)
    if finished.exceeded == "output":
        return Failure("timeout", f"{call.label}: it was stopped for printing too much.", _LOOP_ADVICE)
    last_words = finished.stderr.strip().splitlines()[-3:]
    return Failure("crash", "\n".join([f"{call.label}: the process {finished.ending}.", *last_words]))
