"""A build cache for somebody else's answers. A sandbox must show its cache, so that holds nothing of the user's."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.exercises.spec import Exercise
from gpulab.hip.emulator.compile import runtime_object
from gpulab.hip.isa.compile import isa, steadiest_compiler
from gpulab.machine.architectures import CHECKED_ARCHS


@contextlib.contextmanager
def cache_in(folder: Path) -> Iterator[None]:
    before = os.environ.get("GPULAB_CACHE")
    os.environ["GPULAB_CACHE"] = str(folder)
    try:
        yield
    finally:
        os.environ.update(GPULAB_CACHE=before) if before else os.environ.pop("GPULAB_CACHE")


def prebuild(exercises: Sequence[Exercise], kept: Path, copy: Path) -> Path:
    """Build the emulator's runtime and the precompiled headers in the cache `kept`, and make a copy of it."""
    machine_code = any(exercise.code_budgets for exercise in exercises)
    if machine_code and not steadiest_compiler():
        raise GpulabError("Budgets on machine code need the AMD cross-compiler. Run `uv sync` in the course's folder.")
    kept.mkdir(parents=True, exist_ok=True)
    with cache_in(kept):
        if any(exercise.language == "hip" for exercise in exercises):
            runtime_object()
        for arch in CHECKED_ARCHS if machine_code else ():
            isa(Path(__file__).parents[1] / "doctor" / "probe.hip", arch, compiler=steadiest_compiler())
    return Path(shutil.copytree(kept, copy, ignore=shutil.ignore_patterns("lock")))
