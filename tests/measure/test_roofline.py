"""The roofline model, its picture, and the learner's kernels on it."""

import runpy

import pytest

import gpulab
from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import find_exercise
from gpulab.exercises.verdict import Outcome, Verdict
from gpulab.measure.roofline import Point, Roof
from gpulab.notebook import roofline_picture

ROOF = Roof("card", gb_per_s=1000, gflop_per_s=20_000)
COPY = Point("copy", flops=1e9, bytes=2e9, ms=4, device="card")


def test_the_lower_ceiling_sets_the_floor():
    product = Point("product", flops=1e11, bytes=1e9)
    assert ROOF.ridge == 20
    assert (ROOF.limit(COPY), ROOF.floor_ms(COPY), ROOF.share(COPY), COPY.gflop_per_s) == ("memory", 2, 0.5, 250)
    assert (ROOF.limit(product), ROOF.floor_ms(product), ROOF.share(product)) == ("compute", 5, None)


def test_a_point_needs_work():
    with pytest.raises(gpulab.GpulabError, match="above 0"):
        Point("nothing", flops=0, bytes=8)


def test_a_time_is_drawn_only_under_the_roof_of_its_own_card(monkeypatch):
    shown = {}
    monkeypatch.setattr(roofline_picture, "explore", lambda draw, **_: shown.update(draw=draw))
    roofline_picture.explore_roofline([(ROOF, "mine"), (Roof("other", 2000, 20_000), "rated")], [COPY])

    def marks(card, divisor):
        lines = shown["draw"](card, "copy", divisor).axes[0].lines[1:]
        return [(*line.get_xydata()[0], line.get_markerfacecolor() == "none") for line in lines]

    assert marks("card", 1) == [(0.5, 250, False)]
    assert marks("other", 1) == [(0.5, 1000, True)]
    assert marks("card", 1024) == [(0.5, 250, False), (512, 20_000, True)]


@pytest.mark.slow
def test_every_passed_answer_is_placed(root):
    mine, answers, target = (
        runpy.run_path(str(root / "part2-profiling/08-roofline/support/my_kernels.py")),
        open_answers(),
        gpulab.target(),
    )
    assert mine["passed_answers"]() == []
    for exercise in map(find_exercise, mine["JOBS"]):
        text = exercise.solution.read_text()
        answers.save(exercise, text)
        answers.record(exercise, text, Verdict(exercise.id, (Outcome(target, None),)))
    points = mine["passed_answers"]()
    assert [point.name for point in points] == [f"your {name}" for name in mine["JOBS"]]
    for point in points:
        if target.gpu:
            assert point.ms > 0 and point.device == target.device
        else:
            assert point.ms is None and point.bytes <= point.bytes_touched <= 2 * point.bytes
