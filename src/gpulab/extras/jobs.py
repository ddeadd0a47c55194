"""A lesson's job for a heavy tool. It runs in a child process, or else a recorded result stands in."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from gpulab.course.chapters import course_root
from gpulab.errors import GpulabError, unknown
from gpulab.extras import Skipped
from gpulab.extras.environments import install_command, pins, problem, python_of
from gpulab.files import read_utf8
from gpulab.language.translating import say
from gpulab.machine import amd, targets
from gpulab.machine.jobs import run_job
from gpulab.measure.recordings import Observation, Recipe, read_recording

MODES = ("auto", "off", "required")
_RESULT: Any = tuple[str, dict[str, str]] | str


@dataclass(frozen=True)
class Job:
    tool: str
    script: Path  # defines `job(**arguments)`, which returns what JSON can hold
    arguments: Mapping[str, Any]
    recorded: Path
    sources: Sequence[Path] = ()  # what else the result depends on. The script may import those that are Python.
    gpu: bool = False  # whether it runs on the GPU
    seconds: float = field(default=900, kw_only=True)

    @property
    def recipe(self) -> Recipe:
        """For `gpulab record`, which finds the jobs that a chapter's experiments.py lists."""
        files = [self.script, *self.sources, pins(self.tool)]
        return Recipe(self.recorded, partial(run, self), files, [json.dumps(self.arguments)], needs_gpu=self.gpu)


def mode() -> str:
    chosen = os.environ.get("GPULAB_EXTRAS") or "auto"
    if chosen not in MODES:
        raise unknown("GPULAB_EXTRAS setting", chosen, MODES)
    return chosen


def require(tool: str) -> None:
    if mode() == "off":
        raise Skipped(f"GPULAB_EXTRAS is off. Unset it, and install {tool} with `{install_command(tool)}`.")
    if reason := problem(tool):
        error = GpulabError if mode() == "required" else Skipped
        raise error(f"{reason}. In the course's folder, run `{install_command(tool)}`.")


def _processor() -> str:
    names = (line for line in read_utf8(Path("/proc/cpuinfo")).splitlines() if line.startswith("model name"))
    return f"{next(names, ':unknown').partition(':')[2].strip()} (CPU)"


def _only_gpu(target: targets.Target) -> dict[str, str]:
    """A trainer that sees several GPUs wants to use them all."""
    if not target.gpu:
        return {}
    if target.name == "amd":
        return amd.only_devices([target.gpu.index])
    return {"CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]}


def run(job: Job) -> Observation:
    require(job.tool)
    target = targets.target()
    if job.gpu and not target.gpu:
        raise Skipped("this needs a GPU.")
    folders = list(dict.fromkeys(str(path.resolve().parent) for path in job.sources if path.suffix == ".py"))
    # OpenMP's threads spin while they wait, which on a busy machine slows torch many times over.
    env = {**_only_gpu(target), "OMP_WAIT_POLICY": "PASSIVE", "GPULAB_COURSE": str(course_root())}
    name, arguments = f"{job.script.name}, in {job.tool}'s environment,", (job.script.resolve(), folders, job.arguments)
    options: dict[str, Any] = {"seconds": job.seconds, "env": env, "python": python_of(job.tool), "name": name}
    result = run_job("gpulab.extras.worker:call", _RESULT, (job.tool, *arguments), **options)
    if isinstance(result, str):
        raise Skipped(result)
    where, device = (target.name, target.device) if job.gpu else ("cpu", _processor())
    return Observation(where, device, result[1], json.loads(result[0]), live=True)


def recall(job: Job) -> Observation:
    return read_recording(job.recorded)


def observe(job: Job, recorded_as: Job | None = None) -> Observation:
    """Run the job, or say why not and recall the course's own run of it, or of `recorded_as`."""
    try:
        observation = run(job)
    except Skipped as reason:
        recorded = recorded_as or job
        observation = recall(recorded)
        say(f"Skipped: {reason}")
        say(f"Shown instead: {job.tool} {observation.versions[job.tool]} on {observation.origin}.")
        if recorded.recipe.is_stale():
            say("It was recorded before this job's files or settings were changed.")
        return observation
    say(f"Ran {job.tool} {observation.versions[job.tool]} on this machine: {observation.device}.")
    return observation
