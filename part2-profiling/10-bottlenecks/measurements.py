"""What chapter 10 measures on a GPU. Where there is none, the lesson shows what record.py stored."""

import statistics
import tempfile
import time
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from copy_speed import copy_speeds
from pipeline import VERSIONS
from pipeline.job import temporary_job

import gpulab

HERE = Path(__file__).resolve().parent
SOURCES = [HERE / "copy_speed.py", *sorted(HERE.glob("pipeline/*.py"))]
FRAMES, SIDE, PATTERNS, BATCH = 2048, 256, 4096, 256  # the patterns fill 1 GiB of the GPU's memory
SHORT = 1024  # frames, for the traces and the batch sizes
FIRST, *_, LAST = VERSIONS
FEW = "1, with 64 patterns"
ALONE = "the product alone"


def full_job(frames=FRAMES):
    return temporary_job(gpulab.target().torch_device, frames, SIDE, PATTERNS)


def checked(classify, job, batch):
    if classify(job, batch) != job.truth:
        raise AssertionError(f"{classify.__module__} gave wrong labels at a batch of {batch}.")


def take_turns(runs, rounds):
    """Each run's milliseconds by the host's clock, in every round but a first that warms up."""
    samples = {name: [] for name in runs}
    for _ in range(1 + rounds):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            torch.cuda.synchronize()
            samples[name].append(round(1000 * (time.perf_counter() - start), 3))
    return {name: values[1:] for name, values in samples.items()}


def end_to_end():
    """From opening the file to holding the labels. Every run's labels are checked."""
    with full_job() as job:
        runs = {name: partial(checked, classify, job, BATCH) for name, classify in VERSIONS.items()}
        runs[FEW] = partial(VERSIONS[FIRST], replace(job, patterns=job.patterns[:64]), BATCH)  # wrong on purpose
        ready = torch.randint(256, (BATCH, job.pixels), device=job.device).float()
        runs[ALONE] = lambda: [ready @ job.patterns.T for _ in range(FRAMES // BATCH)]
        samples = take_turns(runs, rounds=3)
    return {"ms": {name: statistics.median(values) for name, values in samples.items()}, "samples_ms": samples}


def batch_sizes():
    """Microseconds a frame, for the first and the last version."""
    batches, found = [16, 64, 256, 1024], {}
    with full_job(SHORT) as job:
        for name in FIRST, LAST:
            samples = take_turns({batch: partial(checked, VERSIONS[name], job, batch) for batch in batches}, rounds=3)
            found[name] = [round(1000 * statistics.median(samples[batch]) / SHORT, 2) for batch in batches]
    return {"batches": batches, "us_a_frame": found}


def upload_speed():
    return copy_speeds(gpulab.target().torch_device)


def live_trace(classify, job):
    classify(job, BATCH)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Profiler clears events")
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
            classify(job, BATCH)
        profiler.export_chrome_trace(f"{folder}/trace.json")
        return replace(gpulab.trace(f"{folder}/trace.json"), device=gpulab.target().gpu.name)


def trace_folder(name):
    return HERE / "recorded" / f"trace-{name.split()[0]}"


def traces():
    """A trace of four batches of each version."""
    if gpulab.target().gpu is None:
        return {name: gpulab.trace(trace_folder(name)) for name in VERSIONS}
    with full_job(SHORT) as job:
        return {name: live_trace(classify, job) for name, classify in VERSIONS.items()}
