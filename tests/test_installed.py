"""The course outside its checkout: a clean environment, an awkward path, a user who is not root, and no compiler."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest

from gpulab.distribution import bundle
from gpulab.distribution.merging import merge

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]
LESSON = "part0-intro/02-first-kernel/02-first-kernel.ipynb"
TWIN = LESSON.replace(".ipynb", ".zh-CN.ipynb")
NOBODY = 65534


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done.stdout


class Newcomer:
    def __init__(self, place, root, python):
        self.source, self.venv, self.home = place / "source", place / "环境 1", place / "家 home"
        self.course, self.pins = self.home / "我的 课程", place / "pins.txt"
        self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        place.chmod(0o755)
        self.home.mkdir()
        if self.user:
            os.chown(self.home, NOBODY, NOBODY)
        merge(self.source, {}, bundle.from_folder(root))
        project = tomllib.loads((root / "pyproject.toml").read_text())
        self.pins.write_text("\n".join(project["tool"]["uv"]["constraint-dependencies"]))
        run("uv", "venv", "--no-project", "--python", python, self.venv)

    def install(self, *wanted):
        run(
            "uv", "pip", "install", "--python", self.venv / "bin/python", "-c", self.pins, *wanted, cwd=self.pins.parent
        )

    def runs(self, *command):
        """With nothing on PATH but the environment itself."""
        env = {"PATH": str(self.venv / "bin"), "HOME": str(self.home), "LANG": "C.UTF-8", "GPULAB_TARGET": "cpu"}
        return run(*command, cwd=self.course if self.course.exists() else self.home, env=env, **self.user)


@pytest.fixture
def newcomer(root):
    pythons = [Path(name).resolve() for name in (sys.executable, "/usr/bin/python3") if os.path.exists(name)]
    public = [path for path in pythons if os.geteuid() or all(folder.stat().st_mode & 1 for folder in path.parents)]
    if not public or subprocess.run([public[0], "-c", "import tomllib"]).returncode:
        pytest.skip("needs a Python 3.11 or later that a user other than root can run")
    with tempfile.TemporaryDirectory() as place:  # tmp_path is closed to other users
        yield Newcomer(Path(place), root, public[0])


def sources(notebook):
    return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]


def test_from_a_wheel_and_then_from_a_git_url(newcomer):
    source, course = newcomer.source, newcomer.course
    run("uv", "build", "--out-dir", source.parent / "dist", source)
    newcomer.install(*source.parent.glob("dist/*.whl"))
    kernel, reference = (str(source / "tests/own/kernels" / name) for name in ("convolve.hip", "convolve_reference.py"))
    newcomer.runs("python", "-c", f"import gpulab; gpulab.assert_correct({kernel!r}, {reference!r})")  # with no course
    assert "added" in newcomer.runs("gpulab", "init", course)
    assert bundle.from_folder(course) == bundle.from_folder(source)

    solution = (course / LESSON).parent / "solutions/vector-add.hip"
    assert "passed" in newcomer.runs("gpulab", "check", "vector-add", "--file", solution)
    assert "ziglang's" in newcomer.runs("gpulab", "doctor")
    newcomer.runs("jupyter", "execute", "--inplace", LESSON)
    newcomer.runs("jupyter", "execute", f"--output={newcomer.home}/run", TWIN)
    in_chinese = (newcomer.home / "run.ipynb").read_text()
    assert "未作答" in in_chinese and '"stderr"' not in in_chinese  # where a missing font would be reported
    newcomer.runs(
        "python", "-c", "import os, shutil, sys; os.mkdir('answers'); shutil.copy(sys.argv[1], 'answers')", solution
    )
    was_run = (course / LESSON).read_bytes()

    (source / LESSON).write_text(newer := (source / LESSON).read_text().replace("Your first kernel", "Newer", 1))
    git = ["git", "-C", source, "-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    for words in ("init", "add .", "commit -m Release"):
        run(*git, *words.split())
    newcomer.install("--reinstall-package", "gpulab", f"gpulab @ git+{source.as_uri()}")
    change, twin = json.loads(newcomer.runs("gpulab", "init", ".", "--json"))["files"]
    answered = "%%exercise vector-add\n"
    cells = [answered + solution.read_text().rstrip() if cell.startswith(answered) else cell for cell in sources(newer)]
    assert sources((course / LESSON).read_text()) == cells
    assert Path(change["other"]).read_bytes() == was_run
    assert twin["path"].endswith(TWIN) and answered + solution.read_text().rstrip() in sources(
        (course / TWIN).read_text()
    )
    assert "passed" in newcomer.runs("gpulab", "check", "vector-add")

    # ziglang's clang must find the same bugs, and count the same traffic, as g++.
    newcomer.install("pytest", "pytest-xdist", "nbval")
    tests = "tests/emulator/test_findings.py", "tests/emulator/test_counts.py"
    newcomer.runs("pytest", "-q", "-n0", "-k", "test_bug_is_found and gfx942 or test_counts", *tests)
