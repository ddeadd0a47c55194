"""Gets one launch from the emulator or the simulator: of a program, of a call to `solve`, or of a saved answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gpulab.cpp import without_comments
from gpulab.errors import GpulabError
from gpulab.exercises.answers import open_answers
from gpulab.exercises.arrays import plain_arguments, stored
from gpulab.exercises.catalogue import find_exercise
from gpulab.files import read_text
from gpulab.hip.program import Run
from gpulab.hip.runtime.launches import Launch, Step
from gpulab.hip.runtime.lines import Line
from gpulab.hip.tensors import load
from gpulab.language.translating import Verbatim
from gpulab.machine import targets
from gpulab.machine.architectures import DEFAULT_ARCH, Architecture, architecture


@dataclass(frozen=True)
class Trace:
    """One launch: the counts of all its blocks and, from the emulator, the steps of its first."""

    name: str
    arch: Architecture
    launch: Launch

    @property
    def title(self) -> str:
        where = targets.simulator if self.launch.opcodes else targets.emulator
        return f"{self.name}, on the {where(self.arch.name).device}"

    def steps(self, wave: int | None = None) -> list[Step]:
        if self.launch.opcodes:
            raise GpulabError("The simulator keeps counts, and no steps. Trace the launch on the emulator for those.")
        return [step for step in self.launch.trace if step.block == 0 and wave in (None, step.wave)]

    def accesses(self, lds: bool) -> dict[str, Step]:
        """The dearest step of each place that uses LDS, or global memory, under a name such as "9: read in"."""
        found: dict[str, Step] = {}
        for step in self.steps():
            if step.offsets and step.lds == lds:
                place = f"{step.line.number if step.line else '?'}: {action(step)}"
                found[place] = max(found.get(place, step), step, key=cost)
        if not found:
            raise GpulabError(f"The first block of {self.name} does not use {'LDS' if lds else 'global memory'}.")
        return found


def cost(step: Step) -> int:
    return step.lds_bank_conflicts if step.lds else step.global_transactions


def action(step: Step) -> str:
    phrases = {"read": f"read {step.memory}", "write": f"write {step.memory}"}  # whole, so that they are translated
    return phrases.get(step.op, f"{step.op} {step.memory}").strip()


def source_text(line: Line | None, width: int) -> str:
    """Without its comment, and cut to `width` characters: first a leading `if` or `for`, then the end."""
    if line is None or not Path(line.file).is_file():
        return ""
    text = "".join(without_comments(read_text(Path(line.file))).split("\n")[line.number - 1 : line.number]).strip()
    if len(text) > width:
        text = re.sub(r"^(if|for) ?\(.*?\) (?=\w)", "... ", text)
    return Verbatim(text if len(text) <= width else f"{text[: width - 3]}...")


def _chosen(launches: Sequence[Launch], number: int, arch: str) -> Trace:
    if not launches:
        raise GpulabError("No kernel was launched, so there is nothing to trace.")
    if not -len(launches) <= number < len(launches):
        raise GpulabError(f"There is no launch {number}. They are numbered 0 to {len(launches) - 1}.")
    return Trace(launches[number].kernel, architecture(arch), launches[number])


def trace_of(run: Run, launch: int = 0) -> Trace:
    """Of a `%%hip` cell with `--trace` or `--machine-code`, or of such a call of `gpulab.run`."""
    untraced = not any(each.trace for each in run.launches) and any(each.counts.instructions for each in run.launches)
    if run.target.gpu or (untraced and not run.target.machine_code):
        raise GpulabError('That run kept no trace. Use `%%hip --trace`, or target="cpu" with traced_blocks=1.')
    return _chosen(run.launches, launch, run.target.arch)


def trace_solve(
    file: str | Path, *arguments: Any, arch: str = DEFAULT_ARCH, launch: int = 0, machine_code: bool = False
) -> Trace:
    """Call the file's `solve` with CPU tensors, on the emulator or, with `machine_code`, on the simulator."""
    module = load(file, target="cpu", arch=arch, traced_blocks=int(not machine_code), machine_code=machine_code)
    module.call("solve", *arguments)
    return _chosen(module.report.launches, launch, arch)


def trace_answer(exercise_id: str, arch: str = DEFAULT_ARCH, launch: int = 0, machine_code: bool = False) -> Trace:
    """The saved answer, or else the starter, on the exercise's first case with a budget, or else its last case."""
    import torch

    exercise, answers = find_exercise(exercise_id), open_answers()
    cases = list(exercise.cases(np.random.default_rng(0), targets.emulator(arch)))
    case = next((case for case in cases if case.budgets), cases[-1])
    arguments = [
        value if isinstance(value, int | float) else torch.tensor(stored(value)[0])
        for value in plain_arguments(case).values()
    ]
    answered = answers.text(exercise) is not None
    file = answers.path(exercise) if answered else exercise.starter
    trace = trace_solve(file, *arguments, arch=arch, launch=launch, machine_code=machine_code)
    return replace(trace, name=f"{'your answer to' if answered else 'the starter of'} {exercise.id}")
