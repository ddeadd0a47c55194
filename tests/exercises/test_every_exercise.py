"""For every exercise in the course: its solution passes, and its starter and listed mistakes fail.

The inputs are seeded. To try others, set GPULAB_TEST_SEED; `gpulab check --seed` replays a failure.
"""

import os
import re

import numpy as np
import pytest

import gpulab
from gpulab.course.ipynb import exercise_cells, parse_notebook
from gpulab.exercises.catalogue import all_exercises
from gpulab.exercises.checker import SIMULATED
from gpulab.language.translating import translated
from gpulab.machine import targets
from gpulab.machine.architectures import CHECKED_ARCHS

EXERCISES = all_exercises().values()
SEED = int(os.environ.get("GPULAB_TEST_SEED", 0))
each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.id)


@pytest.fixture(autouse=True)
def warm(exercise, request):
    """Triton answers are checked as in a notebook, which saves importing torch for each."""
    if exercise.language == "triton":
        request.getfixturevalue("triton_helper")


@each_exercise
def test_solution_passes(exercise):
    verdict = gpulab.check(exercise, exercise.solution, seed=SEED)
    assert verdict.passed, f"with --seed {SEED}: {verdict}"
    first = {"hip": ["cpu", "cpu"], "triton": ["cpu"], "python": ["python"]}[exercise.language]
    on_gpu = bool(gpulab.target().gpu) and (gpulab.target().has_amd_builtins or not exercise.amd_only)
    later = [*[gpulab.target().name] * on_gpu, *CHECKED_ARCHS] * (exercise.language != "python")
    assert [o.target.arch if o.target.machine_code else o.target.name for o in verdict.outcomes] == first + later


@pytest.mark.slow
@pytest.mark.parametrize("arch", ["gfx1201", "gfx90a"])
@pytest.mark.parametrize("exercise", [e for e in EXERCISES if e.language in SIMULATED], ids=lambda e: e.id)
def test_solution_is_right_as_other_machine_code(exercise, arch):
    """Budgets are set for the two architectures of every check, so only the results count here."""
    where = targets.simulator(arch)
    cases = list(exercise.cases(np.random.default_rng(SEED), where))
    failure = SIMULATED[exercise.language](exercise, exercise.solution, where).outcome(cases).failure
    assert not failure or failure.kind == "over-budget", failure.text


@pytest.mark.slow
@each_exercise
def test_starter_is_not_attempted_and_fails_once_touched(exercise, write):
    assert gpulab.check(exercise, exercise.starter).status == "not attempted"
    comment = "// touched\n" if exercise.language == "hip" else "# touched\n"
    touched = write(exercise.starter.read_text() + comment, exercise.file_name, header=False)
    verdict = gpulab.check(exercise, touched, target="cpu", seed=SEED)
    assert verdict.status == "failed"
    assert verdict.failure.kind != "compile-error", str(verdict)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("exercise", "mistake"),
    [pytest.param(e, mistake, id=f"{e.id}: {mistake.name}") for e in EXERCISES for mistake in e.mistakes],
)
def test_mistake_fails_for_its_reason(exercise, mistake, write, monkeypatch):
    answer = write(mistake.applied_to(exercise.solution.read_text()), exercise.file_name, header=False)
    verdict = gpulab.check(exercise, answer, target="cpu", seed=SEED)
    assert verdict.status == "failed"
    assert mistake.verdict in str(verdict)
    monkeypatch.setenv("GPULAB_LANG", "zh")
    chinese = translated(verdict, exercise.folder)
    ours = re.sub(
        r"(?m)^ {6}.*|(Error|error): .*|`.*?`", "", chinese
    )  # without code, and the compilers' and Python's words
    assert verdict.failure.kind == "compile-error" or not re.search(r"(\b[a-z]{2,} ){3}[a-z]{2,}", ours), chinese


@each_exercise
def test_lesson_holds_the_starter_once(exercise):
    lesson = parse_notebook((exercise.folder / f"{exercise.folder.name}.ipynb").read_bytes())
    own = [text for _, name, text in exercise_cells(lesson) if name == exercise.id]
    assert own == [exercise.starter.read_text().rstrip()], "edit starters/, and run scripts/refresh_notebooks.py"
    assert len(exercise.hints) >= 2 and exercise.mistakes
