"""Experiments: what is recorded is current, labelled, and never made on the emulator."""

import json

import pytest

import gpulab
from gpulab.course import Chapter, load_course
from gpulab.measure import experiments

EXPERIMENTS = [experiment for chapter in load_course().chapters for experiment in chapter.declared("experiments")]
SOURCE = """
from pathlib import Path
SOURCES = [Path(__file__).with_name("kernel.hip")]
def answer(): return (1, 2)
EXPERIMENTS = [answer]
"""
STORED = {
    "target": "nvidia",
    "device": "A card",
    "date": "2026-01-01",
    "versions": {},
    "source_sha256": "",
    "data": [3],
}


@pytest.fixture
def experiment(write, tmp_path):
    write("// one\n", "kernel.hip")
    write(SOURCE, "experiments.py", header=False)
    write(json.dumps({"format": 1, **STORED}), "recorded/answer.json", header=False)
    return Chapter(tmp_path, None).declared("experiments")[0]


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.__name__)
def test_the_recorded_result_comes_from_the_committed_code(experiment):
    recorded = experiments.recall(experiment)
    assert recorded.source_sha256 == experiments.source_hash(experiment)
    assert recorded.target != "cpu" and recorded.data and {"torch", "compiler"} <= set(recorded.versions)


def test_the_hash_follows_the_kernels(experiment, write):
    before = experiments.source_hash(experiment)
    write("// two\n", "kernel.hip")
    assert experiments.source_hash(experiment) != before


def test_the_emulator_recalls_with_a_label_and_cannot_record(experiment, monkeypatch):
    monkeypatch.setenv("GPULAB_TARGET", "cpu")
    seen = experiments.observe(experiment)
    assert (seen.data, seen.origin) == ([3], "A card, recorded, not measured on this machine")
    with pytest.raises(gpulab.GpulabError, match="needs a GPU"):
        experiments.record(experiment)


@pytest.mark.needs_gpu
def test_a_gpu_measures_live_and_records(experiment):
    assert experiments.observe(experiment).origin == f"{gpulab.target().device}, measured here"
    experiments.record(experiment)
    assert experiments.recall(experiment).data == [1, 2] and not experiments.recall(experiment).live


@pytest.mark.parametrize(
    ("text", "words"),
    [('{"format": 2}', "newer gpulab"), ('{"format": 1, "da', "not a whole"), ('{"format": 1}', "not a whole")],
)
def test_a_bad_record_is_explained(experiment, text, words):
    experiments.recorded_path(experiment).write_text(text)
    with pytest.raises(gpulab.GpulabError, match=words):
        experiments.recall(experiment)
