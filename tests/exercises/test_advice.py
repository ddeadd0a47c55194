"""A wrong answer is told what to try next."""

import numpy as np
import pytest

import gpulab
from gpulab.exercises.catalogue import all_exercises, find_exercise
from gpulab.exercises.symptoms import symptom

TRUTH = np.arange(1.0, 13).reshape(3, 4)
ADVISED = [exercise for exercise in all_exercises().values() if exercise.advice and exercise.language == "hip"]


@pytest.mark.parametrize(
    ("got", "words"),
    [
        (TRUTH * np.nan, "NaN comes from"),
        (TRUTH * -np.inf, "An infinity"),
        (TRUTH * 1.0001, "under 0.1%"),
        (TRUTH * [[1], [1], [0.25]], "is 0.25 times"),
        (TRUTH[[0, 0, 0]], "Only row 0 is right"),
    ],
)
def test_a_pattern_in_the_wrong_elements_is_named(got, words):
    assert words in symptom(got, TRUTH, got != TRUTH)


@pytest.mark.parametrize("got", [TRUTH * 0, TRUTH[:, ::-1], TRUTH[[0, 1, 1]], np.where(TRUTH == 2, 4, TRUTH)])
def test_no_pattern_is_made_up(got):
    assert symptom(got, TRUTH, got != TRUTH) == ""


def verdict_on(exercise, mistake, write):
    answer = write(mistake.applied_to(exercise.solution.read_text()), exercise.file_name, header=False)
    return gpulab.check(exercise, answer, target="cpu")


@pytest.mark.parametrize(
    ("name", "mistake", "last_line"),
    [
        ("vector-add", "copies a", "Work that value out by hand"),  # it has no advice of its own
        ("window-sums", "leaves early", "Guard the work, not the barrier"),  # and not the reads that follow from it
        ("reduce-sum", "five shuffle steps", "depends on the wave size"),
    ],
)
def test_only_the_advice_that_fits_is_given(name, mistake, last_line, write):
    exercise = find_exercise(name)
    details = verdict_on(exercise, next(m for m in exercise.mistakes if m.name == mistake), write).details
    assert last_line in details.splitlines()[-1]
    assert not any(advice in details for advice in exercise.advice.values())


@pytest.mark.slow
@pytest.mark.parametrize("exercise", ADVISED, ids=lambda exercise: exercise.id)
def test_each_piece_of_advice_answers_a_listed_mistake_or_the_starter(exercise, write):
    unseen = {advice for pattern, advice in exercise.advice.items() if pattern}  # "" is for the unforeseen
    for mistake in exercise.mistakes:
        if unseen:
            unseen -= set(verdict_on(exercise, mistake, write).details.splitlines())
    if unseen:
        touched = write(exercise.starter.read_text() + "// touched\n", exercise.file_name, header=False)
        unseen -= set(gpulab.check(exercise, touched, target="cpu").details.splitlines())
    assert not unseen
