"""The child process that calls a Triton answer. It sees the inputs and never the expected values.

It reads plan.json in its working folder. To run, it leaves each case's arrays as the answer left them and then
<case>.json, and stops at the first failure. To compile, it leaves <arch>.json.
"""

import contextlib
import inspect
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

from gpulab.hip.diagnostics import CompileError
from gpulab.hip.tensors import KernelError
from gpulab.machine.architectures import architecture
from gpulab.tritonkit import private
from gpulab.tritonkit.advice import advice_for
from gpulab.tritonkit.blame import line_text, own_line
from gpulab.tritonkit.code import listed, too_much_lds
from gpulab.tritonkit.compiling import compile_launch, launches_of, worth_compiling
from gpulab.tritonkit.launching import pretend, settings, watch
from gpulab.tritonkit.modules import load
from gpulab.tritonkit.provenance import Origin, Provenance
from gpulab.tritonkit.report import COUNTS

MOST_PROGRAMS = 20_000
MOST_TURNS = 10_000


def _tensor_of(argument: dict[str, Any], device: str) -> tuple[torch.Tensor, torch.Tensor]:
    """The argument, and all the bytes that it is a view of."""
    data = torch.empty(Path(argument["file"]).stat().st_size, dtype=torch.uint8)
    data.numpy().data[:] = Path(argument["file"]).read_bytes()
    data = data.to(device)
    return data.view(getattr(torch, argument["dtype"])).as_strided(argument["shape"], argument["strides"]), data


def values_of(arguments: list[dict[str, Any]]) -> list[Any]:
    return [_tensor_of(a, "cpu")[0] if "file" in a else a["value"] for a in arguments]


def _failure(error: BaseException, kind: str, answer: str) -> dict[str, Any]:
    file, line, message = *own_line(error), f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        file, line, message = error.filename, error.lineno, f"SyntaxError: {error.msg}"
    elif isinstance(error, KernelError):
        finding = error.findings[0]
        kind, file, line, message = finding.kind, finding.file, finding.line, finding.message
    elif isinstance(error, CompileError):
        first = error.diagnostics[0]
        file, line, message = str(first.file), first.line, first.message
    if not isinstance(error, KernelError):  # which has its advice already
        message = f"{message}\n{advice_for(message, line_text(file, line))}".rstrip()
    return {"kind": kind, "line": line if file == answer else None, "message": message[-1500:]}


def _run_case(solve: Callable[..., Any], case: dict[str, Any], device: str) -> dict[str, Any]:
    arguments = case["arguments"]
    tensors = {a["name"]: _tensor_of(a, device) for a in arguments if "file" in a}
    values = [tensors[a["name"]][0] if "file" in a else a["value"] for a in arguments]
    result: dict[str, Any] = {}
    if device == "cpu":
        origins = Provenance()
        for argument in arguments:
            if "file" in argument:
                origins.declare(tensors[argument["name"]][0], Origin.CONSTANT if argument["poisoned"] else Origin.INPUT)
        limits = settings(most_programs=MOST_PROGRAMS, most_turns=MOST_TURNS, around=origins.around_launch)
        with limits, watch(config=case["config"]) as report, origins.watching():
            solve(*values)
        marks = {name: origins.of(tensor) for name, (tensor, _) in tensors.items()}
        result = {
            "counts": {name: report.total(name) for name in COUNTS} | {"allocated_bytes": origins.allocated_bytes},
            "origins": {name: [mark.origin.name, mark.line, mark.what] for name, mark in marks.items()},
            "launches": [f"{each.kernel}[{each.grid}]({listed(each.constants)})" for each in report.launches],
            "masked_without_other": any(launch.loaded_poison for launch in report.launches),
        }
    else:
        with settings(config=case["config"]):
            solve(*values)
        torch.cuda.synchronize()
    for name, (_, data) in tensors.items():
        data.cpu().numpy().tofile(f"{case['number']}-{name}.out")
    return result


def run(plan: dict[str, Any]) -> None:
    answer, on_cpu = plan["answer"], plan["device"] == "cpu"
    with pretend(plan["archs"][0]) if on_cpu else contextlib.nullcontext() as driver:
        try:
            solve: Any = getattr(load(answer), "solve", None)
        except (Exception, SystemExit) as error:
            return _write("loading", _failure(error, "compile-error", answer))
        try:
            inspect.signature(solve).bind(*plan["cases"][0]["arguments"])
        except TypeError:
            return _write("loading", {"kind": "signature"})
        for case in plan["cases"]:
            try:
                result = _run_case(solve, case, plan["device"])
            except (Exception, SystemExit) as error:
                return _write(case["number"], _failure(error, "crash", answer))
            _write(case["number"], {**result, "asked_for_gpu": bool(driver and driver.asked)})


def _compile_for(arch: str, plan: dict[str, Any]) -> dict[str, Any]:
    solve, launches, passed_over = load(plan["answer"]).solve, [], []
    for case in plan["cases"]:
        launches += launches_of(partial(solve, *values_of(case["arguments"])), despite_errors=True)
    for calls in worth_compiling(launches):
        for call in calls:  # like the autotuner, go on until one fits
            compiled = compile_launch(call, arch)
            if compiled.lds_bytes <= architecture(arch).lds_bytes:
                break
            passed_over.append(too_much_lds(f"{compiled.name}({listed(compiled.constants)})", compiled.lds_bytes, arch))
        else:
            message = f"{passed_over[-1]} Use smaller tiles or fewer num_stages."
            return {"kind": "invalid-launch", "line": private.place_of(calls[0].kernel)[1], "message": message}
    return {"passed_over": passed_over}


def compile_answer(plan: dict[str, Any]) -> None:
    for arch in plan["archs"]:
        try:
            with pretend(arch):
                _write(arch, _compile_for(arch, plan))
        except Exception as error:
            _write(arch, _failure(error, "compile-error", plan["answer"]))


def _write(name: object, result: dict[str, Any]) -> None:
    Path(f"{name}.json").write_text(json.dumps(result))


def main() -> None:
    plan = json.loads(Path("plan.json").read_text())
    (compile_answer if plan["job"] == "compile" else run)(plan)


if __name__ == "__main__":
    main()
