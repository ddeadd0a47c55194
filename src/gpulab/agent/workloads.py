"""What candidates are measured on: the exercise's benchmark, or else its largest case. Values are new at each draw."""

import secrets
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gpulab.errors import GpulabError, unknown
from gpulab.exercises.execution import Attempt
from gpulab.exercises.judging import wrong_array
from gpulab.exercises.spec import Case, Exercise, Output
from gpulab.exercises.triton_execution import plain_case, read_array, write_arguments
from gpulab.hip.emulator.report import Report
from gpulab.machine.targets import Target
from gpulab.measure.experiments import require_torch_on
from gpulab.measure.spec import Benchmark


@dataclass(frozen=True)
class Inputs:
    """One draw. The expected values stay inside `complaint`, in this process."""

    arguments: list[dict[str, Any]]  # each a value, or a view of a buffer
    sizes: list[int]  # of the buffers, in bytes
    outputs: list[int]  # the numbers of those that are judged
    write: Callable[[Sequence[memoryview]], None]  # the buffers as they start, with outputs poisoned
    complaint: Callable[[Sequence[memoryview]], str | None]  # about the buffers as a call left them
    bytes_moved: int  # the least that a right answer moves
    flops: int = 0


@dataclass(frozen=True)
class Workload:
    label: str
    draw: Callable[[], Inputs]


def of_benchmark(benchmark: Benchmark, target: Target, changes: Mapping[str, int]) -> Workload:
    for name in changes.keys() - benchmark.shape.keys():
        raise unknown(f"size of {benchmark.op} called", name, benchmark.shape)
    shape = {**benchmark.shape, **changes}

    def draw() -> Inputs:
        import torch

        require_torch_on(target)
        try:
            with torch.random.fork_rng([target.gpu.index] if target.gpu else []):
                torch.manual_seed(secrets.randbits(63))  # torch's own first seed is no secret
                return _from_tensors(benchmark.problem(target.torch_device, **shape))
        except torch.OutOfMemoryError:
            raise GpulabError("The GPU has too little free memory. Choose a smaller size with --shape.") from None

    return Workload(", ".join(f"{name} = {size:,}" for name, size in shape.items()), draw)


def _from_tensors(problem: Any) -> Inputs:
    import torch

    buffers: dict[int, Any] = {}  # by address: a storage, as bytes

    def number(tensor: Any) -> int:
        storage = tensor.untyped_storage()
        buffers.setdefault(storage.data_ptr(), tensor.new_empty(0, dtype=torch.uint8).set_(storage))
        return list(buffers).index(storage.data_ptr())

    def described(value: Any) -> dict[str, Any]:
        if not isinstance(value, torch.Tensor):
            return {"value": value}
        layout = {"shape": list(value.shape), "strides": value.stride(), "dtype": str(value.dtype).split(".")[1]}
        return {"buffer": number(value), "offset": value.storage_offset() * value.element_size(), **layout}

    arguments, output = [described(value) for value in problem.arguments], number(problem.output)
    flat = list(buffers.values())

    def write(given: Sequence[memoryview]) -> None:
        problem.output.fill_(float("nan"))
        for view, buffer in zip(given, flat, strict=True):
            torch.frombuffer(view, dtype=torch.uint8).copy_(buffer)

    def complaint(returned: Sequence[memoryview]) -> str | None:
        flat[output].copy_(torch.frombuffer(returned[output], dtype=torch.uint8))
        wrong = int((~((problem.output - problem.expected).abs() <= problem.tolerance)).sum())
        return f"{wrong:,} of {problem.output.numel():,} elements are wrong" if wrong else None

    return Inputs(arguments, [len(b) for b in flat], [output], write, complaint, problem.bytes_moved, problem.flops)


def _arrays(case: Case) -> list[Any]:
    values = plain_case(case).arguments.values()
    return [
        np.asarray(v.expected if isinstance(v, Output) else v) for v in values if isinstance(v, np.ndarray | Output)
    ]


def largest_case(exercise: Exercise, target: Target) -> tuple[str, Callable[[], Case]]:
    """Its label, and a function that draws it anew. Its shape must stay the same, and its values should not."""

    def cases() -> list[Case]:
        return list(exercise.cases(np.random.default_rng(secrets.randbits(64)), target))

    def shapes(case: Case) -> list[tuple[int, ...]]:
        return [array.shape for array in _arrays(case)]

    def merit(number: int) -> tuple[bool, int]:
        one, other = _arrays(first[number]), _arrays(second[number])
        return any(a.tobytes() != b.tobytes() for a, b in zip(one, other, strict=True)), sum(a.size for a in one)

    first, second, third = (list(exercise.cases(np.random.default_rng(seed), target)) for seed in range(3))
    steady = [
        n for n, c in enumerate(zip(first, second, third, strict=False)) if shapes(c[0]) == shapes(c[1]) == shapes(c[2])
    ]
    if not steady:
        raise GpulabError(f"Every case of {exercise.id} changes its shape with the seed, so none can be measured.")
    number = max(steady, key=merit)
    return first[number].label, lambda: cases()[number]


def of_exercise(exercise: Exercise, target: Target) -> Workload:
    label, draw = largest_case(exercise, target)
    return Workload(label, lambda: _from_case(draw(), strided=exercise.language == "triton"))


def _from_case(case: Case, strided: bool) -> Inputs:
    if not strided:
        dense = {n: np.ascontiguousarray(v) for n, v in case.arguments.items() if isinstance(v, np.ndarray)}
        case = replace(case, arguments={**case.arguments, **dense})
    with tempfile.TemporaryDirectory() as folder:
        arguments = write_arguments(Path(folder), 0, case)
        arrays = [argument for argument in arguments if "file" in argument]
        contents = [Path(argument.pop("file")).read_bytes() or bytes(8) for argument in arrays]
    for number, argument in enumerate(arrays):
        argument.update(buffer=number, offset=0)
    outputs = [a for a in arrays if isinstance(case.arguments[a["name"]], Output)]

    def write(given: Sequence[memoryview]) -> None:
        for view, content in zip(given, contents, strict=True):
            view[:] = content

    def complaint(returned: Sequence[memoryview]) -> str | None:
        wanted = {a["name"]: plain_case(case).arguments[a["name"]] for a in outputs}
        with tempfile.TemporaryDirectory() as folder:
            for a in outputs:
                Path(folder, a["name"]).write_bytes(returned[a["buffer"]])
            got = {a["name"]: read_array(Path(folder, a["name"]), a) for a in outputs}
        failure = wrong_array(Case(case.label, wanted), Attempt(Report(), arrays=got), Path(), emulated=False)
        return failure.text.rstrip(".") if failure else None

    # A right answer may skip some of its inputs, as a slice does, so only the outputs are sure to move.
    moved = sum(len(contents[a["buffer"]]) for a in outputs if a["poisoned"])
    return Inputs(arguments, [len(c) for c in contents], [a["buffer"] for a in outputs], write, complaint, moved)
