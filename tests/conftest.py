import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import gpulab

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(autouse=True)
def answers(tmp_path, monkeypatch):
    """Each test has an answers folder of its own."""
    monkeypatch.setenv("GPULAB_ANSWERS", str(tmp_path / "answers"))
    return tmp_path / "answers"


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def write(tmp_path):
    """Writes a file, after the HIP header unless told otherwise."""

    def write(text, name="program.hip", header=True):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = textwrap.dedent(text)
        path.write_text("#include <hip/hip_runtime.h>\n" + text.removeprefix("\n") if header else text)
        return path

    return write


@pytest.fixture
def emulate(write):
    """Runs a program on the emulator, with the helpers of the kernel cases."""

    def emulate(text, arch="gfx1100", **options):
        source = write(f'#include "{ROOT}/tests/kernel-cases/case.h"\n' + textwrap.dedent(text), header=False)
        return gpulab.run(source, target="cpu", arch=arch, **options)

    return emulate


@pytest.fixture
def cli(tmp_path):
    def cli(*arguments, **options):
        command = [sys.executable, "-m", "gpulab", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, **options)

    return cli
