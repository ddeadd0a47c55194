"""The instructor's guide's worked example works as it is printed."""

import re

import gpulab
from gpulab.exercises.catalogue import find_exercise


def test_the_private_exercise_of_the_guide(root, write, tmp_path, monkeypatch):
    files = re.findall(
        r"`(private/[\w./]+)`:\n\n```\S+\n(.*?)```", (root / "docs/instructors.md").read_text(), re.DOTALL
    )
    paths = [write(text, name, header=False) for name, text in files]
    monkeypatch.setenv("GPULAB_EXERCISES", str(tmp_path / "private"))
    assert find_exercise("differences").task == "task1"
    assert gpulab.check("differences", paths[1], target="cpu").passed
