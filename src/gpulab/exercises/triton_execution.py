"""Gives a Triton answer and its cases to a worker, and brings back what happened. It judges nothing."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict

import msgspec
import numpy as np
from numpy.typing import NDArray

from gpulab.exercises.execution import poison, starting_array
from gpulab.exercises.spec import BFLOAT16, BFloat16, Case, Output
from gpulab.files import read_text, write_whole
from gpulab.machine.process import Finished
from gpulab.machine.targets import Target
from gpulab.tritonkit.helper import run_job
from gpulab.tritonkit.numbers import bfloat16_bits, bfloat16_values

# Kernels are limited in steps. These only end a loop in the answer's own Python, or a compiler that hangs.
SECONDS = {"run": 120.0, "compile": 300.0}


class _Failed(TypedDict):
    kind: str
    line: int | None
    message: str


class _Compiled(TypedDict):
    passed_over: list[str]  # configurations with too much LDS


class _Ran(TypedDict):
    asked_for_gpu: bool


class _Interpreted(_Ran):
    counts: dict[str, int]
    origins: dict[str, tuple[str, int, str]]  # by argument: an Origin's name, and for the host's work its line and tool
    launches: list[str]
    masked_without_other: bool


@dataclass(frozen=True)
class Job:
    results: dict[str, dict[str, Any]]  # by case number, by architecture, or "loading"
    arrays: dict[str, dict[str, NDArray[Any]]]  # by case number
    finished: Finished


def plain_case(case: Case) -> Case:
    """With bfloat16 held in float32, as the judge sees it."""

    def plain(value: Any) -> Any:
        if isinstance(value, Output) and _is_bfloat16(value):
            return replace(value, dtype=np.float32)
        return value.values if isinstance(value, BFloat16) else value

    return replace(case, arguments={name: plain(value) for name, value in case.arguments.items()})


def _is_bfloat16(value: Any) -> bool:
    return isinstance(value, BFloat16) or (isinstance(value, Output) and str(value.dtype) == BFLOAT16)


def _layout(array: NDArray[Any]) -> tuple[int, list[int]]:
    """The elements that it spans, and its strides: a view arrives as a view, with poison in its gaps."""
    if array.flags.c_contiguous or min(array.strides) < 0:
        return array.size, [int(np.prod(array.shape[axis + 1 :])) for axis in range(array.ndim)]
    strides = [stride // array.itemsize for stride in array.strides]
    return 1 + sum((n - 1) * stride for n, stride in zip(array.shape, strides, strict=True)), strides


def _view(flat: NDArray[Any], argument: dict[str, Any]) -> NDArray[Any]:
    strides = [stride * flat.itemsize for stride in argument["strides"]]
    return np.lib.stride_tricks.as_strided(flat, argument["shape"], strides)


def write_arguments(folder: Path, number: int, case: Case) -> list[dict[str, Any]]:
    arguments: list[dict[str, Any]] = []
    for name, value in plain_case(case).arguments.items():
        if not isinstance(value, np.ndarray | Output):
            arguments.append({"name": name, "value": value.item() if isinstance(value, np.generic) else value})
            continue
        array, narrow = starting_array(value), _is_bfloat16(case.arguments[name])
        extent, strides = _layout(array)
        arguments.append({
            "name": name, "file": str(folder / f"{number}-{name}.in"), "shape": array.shape, "strides": strides,
            "dtype": BFLOAT16 if narrow else array.dtype.name, "extent": extent,
            "poisoned": isinstance(value, Output) and value.initial is None,
        })  # fmt: skip
        flat = poison((extent,), np.uint16 if narrow else array.dtype).copy()
        if not arguments[-1]["poisoned"]:
            _view(flat, arguments[-1])[...] = bfloat16_bits(array) if narrow else array
        flat.tofile(arguments[-1]["file"])
    return arguments


def _left_by_worker(file: Path) -> bytes:
    """The answer could have put anything there."""
    if file.is_symlink() or not file.is_file():
        raise ValueError("It is no plain file.")
    return file.read_bytes()


def _read_result(file: Path, success: Any) -> dict[str, Any]:
    data = json.loads(_left_by_worker(file))
    return dict(msgspec.convert(data, _Failed if "kind" in data else success))


def read_array(file: Path, argument: dict[str, Any]) -> NDArray[Any]:
    narrow = argument["dtype"] == BFLOAT16
    flat = np.frombuffer(_left_by_worker(file), np.uint16 if narrow else argument["dtype"])
    if flat.size != argument["extent"]:
        raise ValueError("The file is not whole.")
    array = _view(flat, argument).copy()
    return np.where(array == poison((), np.uint16), poison((), np.float32), bfloat16_values(array)) if narrow else array


def execute(job: str, source: Path, cases: Sequence[Case], target: Target, archs: Sequence[str]) -> Job:
    """`job` is run or compile. Cases take turns at an autotuner's configurations, and budgets get the first."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        answer = folder / "answer" / "answer.py"
        write_whole(answer, read_text(source))
        planned: list[dict[str, Any]] = [
            {"number": n, "config": 0 if case.budgets else n, "arguments": write_arguments(folder, n, case)}
            for n, case in enumerate(cases)
        ]
        device = "cuda" if target.gpu else "cpu"
        plan = {"job": job, "answer": str(answer), "device": device, "archs": archs, "cases": planned}
        write_whole(folder / "plan.json", json.dumps(plan))
        env = {**target.environment, "GPULAB_TARGET": target.name}
        finished = run_job("gpulab.exercises.triton_worker", folder, SECONDS["compile" if target.gpu else job], env)

        results, arrays = {}, {}
        success = _Compiled if job == "compile" else _Ran if target.gpu else _Interpreted
        for key in ("loading", *archs, *map(str, range(len(cases)))):
            try:
                result = _read_result(folder / f"{key}.json", _Failed if key == "loading" else success)
                if key.isdigit() and "kind" not in result:
                    tensors = [a for a in planned[int(key)]["arguments"] if "file" in a]
                    arrays[key] = {a["name"]: read_array(folder / f"{key}-{a['name']}.out", a) for a in tensors}
                results[key] = result
            except (OSError, ValueError, TypeError, msgspec.ValidationError):
                continue  # the worker ended before or while it wrote this
        return Job(results, arrays, finished)
