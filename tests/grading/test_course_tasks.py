"""The real course's tasks: personal exercises, unseen shapes, near copies and the demo."""

import re

import numpy as np
import pytest

import gpulab
from gpulab.exercises.catalogue import all_exercises, find_exercise
from gpulab.exercises.personal import for_student, is_personal
from gpulab.grading.rubric import load_rubric
from gpulab.grading.similarity import near_copies

PERSONAL = [exercise for exercise in all_exercises().values() if is_personal(exercise)]
# How a solution spells each choice that is not a constant of the same name.
SPELLINGS = {
    "my-formula": {
        "order": lambda order: f"x[{order}]",
        "operation": {"sum": "(a + b)", "product": "(a * b)", "larger": "fmaxf(a, b)", "smaller": "fminf(a, b)"}.get,
    },
    "my-layout": {"layout": lambda layout: re.sub(r"out\[(.*)\]\[(.*)\]", r"out[(\1) * rows + \2]", layout)},
    "my-trace": {
        "group": lambda group: f'row["{group}"]',
        "summary": {
            "total": "sum(",
            "longest": "max(",
            "shortest": "min(",
            "median": "__import__('statistics').median(",
        }.get,
    },
    "my-reduction": {
        "operation": {
            "sum": ("= 0;", "a + b"),
            "maximum": ("= -INFINITY;", "fmaxf(a, b)"),
            "minimum": ("= INFINITY;", "fminf(a, b)"),
        }.get,
    },
    "my-gemm": {
        "a_order": {"row": "a[row * k + a_i]", "column": "a[a_i * m + row]"}.get,
        "b_order": {"row": "b[b_i * n + col]", "column": "b[col * k + b_i]"}.get,
        "ending": str,
    },
    "my-triton": {
        "operation": {
            "sum": ("other=0", "tl.sum"),
            "maximum": ('other=-float("inf")', "tl.max"),
            "minimum": ('other=float("inf")', "tl.min"),
        }.get,
    },
}


def solution_for(exercise, variant):
    text = exercise.solution.read_text()
    for name, shown in exercise.cases.variant.items():
        spell = SPELLINGS[exercise.id].get(name, lambda value, name=name: f"{name.upper()} = {value}")
        for old, new in zip(*(np.atleast_1d(spell(value)) for value in (shown, variant[name])), strict=True):
            assert old in text
            text = text.replace(old, new)
    return text


def test_tasks_one_to_six_each_require_a_personal_exercise():
    tasks = load_rubric().tasks
    for number in range(1, 7):
        required = [tasks[f"task{number}"].exercises[name] for name in tasks[f"task{number}"].points]
        assert len(required) == 3 and sum(map(is_personal, required)) == 1
    assert "reduce-sum" in tasks["task4"].points


@pytest.mark.parametrize("exercise", PERSONAL, ids=lambda exercise: exercise.id)
def test_a_class_of_hundreds_shares_no_variant(exercise):
    variants = [str(for_student(exercise, str(20270000 + n)).cases.variant) for n in range(300)]
    assert len({*variants, str(exercise.cases.variant)}) == 301
    assert for_student(exercise, "\uff10\uff17a").cases.variant == for_student(exercise, " 7A").cases.variant


@pytest.mark.parametrize(
    "student", ["1001", *(pytest.param(str(n), marks=pytest.mark.slow) for n in range(1002, 1007))]
)
@pytest.mark.parametrize("exercise", PERSONAL, ids=lambda exercise: exercise.id)
def test_a_variant_can_be_solved_and_its_answer_passes_no_other(exercise, student, write, triton_helper):
    answer = write(solution_for(exercise, for_student(exercise, student).cases.variant), exercise.file_name, False)
    verdict = gpulab.check(exercise, answer, target="cpu", student=student)
    assert verdict.passed, str(verdict)
    assert not gpulab.check(exercise, answer, target="cpu", student=student + "0").passed
    assert not gpulab.check(exercise, exercise.solution, target="cpu", student=student).passed


def test_a_verdict_is_for_one_students_variant(cli, answers):
    answers.mkdir()
    (answers / "my-trace.py").write_text(find_exercise("my-trace").solution.read_text())
    assert "example variant" in cli("check", "my-trace").stdout
    cli("student", "42")
    assert re.search(r"my-trace \* +not checked", cli("list").stdout)
    assert "student 42" in cli("variant", "my-trace").stdout and cli("check", "my-trace").returncode == 1


@pytest.mark.parametrize(
    "exercise", [e for e in all_exercises().values() if e.language != "python"], ids=lambda e: e.id
)
def test_some_shape_comes_from_the_seed(exercise):
    def shapes(seed):
        cases = exercise.cases(np.random.default_rng(seed), gpulab.target("cpu"))
        arguments = [value for case in cases for value in case.arguments.values()]
        return [np.shape(getattr(value, "expected", getattr(value, "values", value))) for value in arguments]

    first = shapes(0)
    assert any(shapes(seed) != first for seed in (1, 2, 3))


def disguised(code):
    code = re.sub(r"//.*", "", code).replace("256", "128").replace("  ", "\t")
    return re.sub(r"\b(total|lane|wave|offset|value|i)\b", r"my_\1", code)


def test_near_copies(root):
    exercise = find_exercise("reduce-sum")
    solution, other = exercise.solution.read_text(), find_exercise("my-gemm").solution.read_text()
    answers = {
        "a": disguised(solution),
        "b": other,
        "c": disguised(other),
        "d": find_exercise("block-max").solution.read_text(),
    }
    answers |= {"e": exercise.starter.read_text() + "// a try", "f": exercise.starter.read_text() + "// another"}
    flags = near_copies(exercise, answers)
    assert [(flag.students, flag.like_solution) for flag in flags] == [(("a",), True), (("b", "c"), False)]


@pytest.mark.parametrize("name", ["vector-add", "add-bias", "triton-softmax"])
def test_a_kernel_with_one_natural_form_is_no_copy(name):
    code = re.sub(r"//.*|# .*", "", find_exercise(name).solution.read_text())
    assert near_copies(find_exercise(name), {"a": code, "b": code}) == []


@pytest.mark.slow
def test_the_demo_class(cli, tmp_path, sandbox_kind):
    done = cli("demo-class", "demo")
    assert "task4: 5 graded, 1 needs review, 1 refused, 1 missing" in done.stdout, done.stderr
    assert "the published solution" in (tmp_path / "demo/graded/index.html").read_text()
    assert cli("demo-class", "demo").returncode == 2
