"""The frames that `explore` stores for the website."""

import io
import json

import pytest
from PIL import Image

from gpulab.notebook import exploring, frames
from gpulab.notebook.figures import new_figure


def test_few_combinations_are_all_stored():
    assert frames.settings_to_store([2, 3], (1, 1)) == [(a, b) for a in range(2) for b in range(3)]


def test_of_many_each_control_moves_alone_around_its_first_value():
    first = (100, 0, 5)
    settings = frames.settings_to_store([256, 2, 6], first)
    assert len(set(settings)) == frames.MOST
    assert {first, (99, 0, 5), (101, 0, 5), (100, 1, 5), (100, 0, 0)} <= set(settings)
    assert all(sum(a != b for a, b in zip(setting, first, strict=True)) <= 1 for setting in settings)


@pytest.fixture
def explored(monkeypatch):
    drawn, published = [], []
    monkeypatch.setattr(exploring, "show_widget", lambda *_: None)
    monkeypatch.setattr(exploring, "publish_display_data", lambda *output, metadata: published.append(metadata))

    def draw(colour, height):
        drawn.append((colour, height))
        (figure := new_figure(1, height)).set_facecolor(colour)
        return figure

    def explore():
        exploring.explore(draw, colour=(["red", "blue"], "blue"), height=(range(1, 3), 1))
        return drawn, published

    return explore


def test_a_learners_run_draws_one_frame(explored, monkeypatch):
    monkeypatch.delenv(frames.VARIABLE, raising=False)
    assert explored() == ([("blue", 1)], [])


def test_each_stored_frame_is_the_picture_of_its_setting(explored, monkeypatch):
    monkeypatch.setenv(frames.VARIABLE, "1")
    _, (metadata,) = explored()
    stored = json.loads(metadata[frames.KEY])
    assert stored["first"] == [1, 0] and len(stored["settings"]) == 4
    assert [control["choices"] for control in stored["controls"]] == [["red", "blue"], ["1", "2"]]
    for (colour, height), png in zip(stored["settings"], frames.unpack(stored), strict=True):
        picture = Image.open(io.BytesIO(png)).convert("RGB")
        assert picture.getcolors() == [(100 * 100 * (height + 1), [(255, 0, 0), (0, 0, 255)][colour])]
