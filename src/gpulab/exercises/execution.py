"""Runs a built answer on a list of cases in a worker, and brings back what happened. It judges nothing."""

import json
import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpulab.exercises.spec import BFloat16, Case, Exercise, Output
from gpulab.hip.emulator.findings import HARMLESS
from gpulab.hip.emulator.report import Report, read_reports
from gpulab.hip.emulator.settings import child_environment, settings_text
from gpulab.hip.program import last_report, with_ending
from gpulab.machine.process import run_child
from gpulab.machine.targets import Target
from gpulab.troubleshooting import advice

MAX_STEPS = 10_000_000
SECONDS = 20.0
# An answer that sizes its grid by the device gets a small one: quick to emulate, and its loops really loop.
COMPUTE_UNITS = 8


@dataclass(frozen=True)
class Attempt:
    """One case."""

    report: Report
    error: str | None = None  # the HIP runtime's, or how the worker ended
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    written_by_kernels: Sequence[str] = ()
    read_by_host_alone: Sequence[str] = ()


@dataclass(frozen=True)
class Execution:
    attempts: list[Attempt]  # up to the first that ended the worker
    wrong_signature: str | None
    printed: str


def poison(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """NaN in every float type, and a conspicuous integer. The emulator fills fresh memory likewise."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer((b"\xff\x7f" * size)[:size], dtype).reshape(shape)


def starting_array(value: NDArray[Any] | Output | BFloat16) -> NDArray[Any]:
    if isinstance(value, BFloat16):
        raise TypeError("Only Triton exercises take bfloat16.")
    if not isinstance(value, Output):
        return value
    return poison(np.shape(value.expected), value.dtype) if value.initial is None else value.initial


def execute(
    exercise: Exercise, library: Path, target: Target, cases: Sequence[Case], past_findings: bool = False
) -> Execution:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        types = [re.sub(r"^const | *\w+$", "", parameter.strip()) for parameter in exercise.parameters.split(",")]
        plan: dict[str, Any] = {
            "library": str(library),
            "emulated": not target.gpu,
            "signature": ["void", *types],
            "past_findings": past_findings,
            "harmless": sorted(HARMLESS),
            "cases": [_write_arguments(folder, number, case) for number, case in enumerate(cases)],
        }
        (folder / "plan.json").write_text(json.dumps(plan))
        report_file = folder / "report.json"
        env = target.environment
        if not target.gpu:
            env = child_environment(settings_text(target.arch, MAX_STEPS, COMPUTE_UNITS), report_file)
        command = [sys.executable, "-m", "gpulab.exercises.worker"]
        finished = run_child(command, scratch=folder, reads=[library], seconds=SECONDS, env=env)

        signature_file = folder / "signature.json"
        found = json.loads(signature_file.read_text()) if signature_file.exists() else plan["signature"]
        if [name.removeprefix("const ") for name in found] != plan["signature"]:
            return Execution([], f"{found[0]} solve({', '.join(found[1:])})", "")

        files = [folder / f"{number}.json" for number in range(len(cases))]
        results = [json.loads(file.read_text()) for file in files if file.exists()]
        last = last_report(report_file)
        *reports, final = read_reports([*(result.get("report", last) for result in results), last], library)
        reports = [replace(report, findings=()) for report in reports] if past_findings else reports
        attempts = [
            Attempt(report, result["error"])
            if "error" in result
            else Attempt(
                report,
                None,
                _read_arrays(folder, number, case),
                result["written_by_kernels"],
                result["read_by_host_alone"],
            )
            for number, (case, result, report) in enumerate(zip(cases, results, reports, strict=False))
        ]
    if len(attempts) < len(cases):  # the worker ended inside the next case, unless the last one made it stop
        ending = "\n".join([f"The process {finished.ending}.", *finished.stderr.strip().splitlines()[-3:]])
        attempts.append(Attempt(with_ending(final, finished, SECONDS), ending))
    if target.gpu:
        attempts = [_explained(attempt, target) for attempt in attempts]
    return Execution(attempts, None, finished.stdout)


def _explained(attempt: Attempt, target: Target) -> Attempt:
    cause = advice(f"{target.device}\n{attempt.error}") if attempt.error else ""
    return replace(attempt, error=f"{attempt.error}\n{cause}") if cause else attempt


def _write_arguments(folder: Path, number: int, case: Case) -> list[dict[str, Any]]:
    arguments: list[dict[str, Any]] = []
    for name, value in case.arguments.items():
        if isinstance(value, int | float):
            arguments.append({"value": value})
        else:
            file = f"{number}-{name}.bin"
            starting_array(value).tofile(folder / file)
            poisoned = isinstance(value, Output) and value.initial is None
            arguments.append({"name": name, "file": file, "poisoned": poisoned})
    return arguments


def _read_arrays(folder: Path, number: int, case: Case) -> dict[str, NDArray[Any]]:
    arrays = {}
    for name, value in case.arguments.items():
        if not isinstance(value, int | float):
            start = starting_array(value)
            arrays[name] = np.fromfile(folder / f"{number}-{name}.bin", start.dtype).reshape(start.shape)
    return arrays
