"""Run on a GPU, as `python record.py`: writes recorded/, which the lesson shows to learners who have none."""

import gzip
from dataclasses import replace

import measurements
import numa
import torch

import gpulab
from gpulab.measure.experiments import record
from gpulab.traces.writing import write_csv


def store_trace(recording, folder):
    """In rocprofv3's layout, beside a label that says where it came from. The long kernel names pack well."""
    write_csv(replace(recording, source=f"a stored run of torch.profiler {torch.__version__}"), folder)
    for file in folder.glob("*.csv"):
        file.with_suffix(".csv.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
        file.unlink()


if __name__ == "__main__":
    try:
        # The timings come first: a profiler that has been started once can slow the launches that follow.
        for experiment in measurements.end_to_end, measurements.batch_sizes, measurements.upload_speed, numa.binding:
            record(experiment)
        for name, recording in measurements.traces().items():
            store_trace(recording, measurements.trace_folder(name))
    except gpulab.GpulabError as error:
        raise SystemExit(str(error)) from None
