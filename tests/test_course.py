"""course.toml, and what every chapter must satisfy."""

import json
import re

import pytest

import gpulab
from gpulab.course import load_course
from gpulab.notebooks import differs

COURSE = load_course()
NOTEBOOKS = [COURSE.root / "start.ipynb", *(chapter.notebook for chapter in COURSE.chapters)]
VALID = '# 课程\nformat = 1\n[tasks.task0]\nchapters = ["one"]\n'


@pytest.fixture
def course_file(tmp_path, monkeypatch):
    (tmp_path / "one").mkdir()
    monkeypatch.setenv("GPULAB_COURSE", str(tmp_path))
    return tmp_path / "course.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_course_file_opens_as_editors_save_it(course_file, encoding):
    course_file.write_bytes(VALID.replace("\n", "\r\n").encode(encoding))
    assert [(chapter.name, chapter.task) for chapter in load_course().chapters] == [("one", "task0")]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("format = 1", "format = 2", "newer gpulab"),
        ("format = 1", "", "no `format`"),
        ('"one"', '"two"', "two, which does not exist"),
        ('["one"]', '"one"', "a list of folders"),
        ("[tasks.task0]", "[tasks.task0", "line 3"),
    ],
)
def test_a_bad_course_file_is_explained(course_file, old, new, words):
    course_file.write_text(VALID.replace(old, new))
    with pytest.raises(gpulab.GpulabError, match=words):
        load_course()


def test_every_notebook_is_in_the_course(root):
    found = {*root.glob("part*/*/[!.]*.ipynb"), *root.glob("appendix/*/[!.]*.ipynb"), *root.glob("tasks/*/[!.]*.ipynb")}
    assert found == {chapter.notebook for chapter in COURSE.chapters}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_is_stored_with_clean_outputs_and_live_links(path):
    text = path.read_text()
    cells = json.loads(text)["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert all(cell["execution_count"] for cell in code), "nbval does not compare a cell that was stored unrun"
    assert not [
        out for cell in code for out in cell["outputs"] if out["output_type"] == "error" or out.get("name") == "stderr"
    ]
    assert not differs(path.read_bytes(), "sources", "outputs"), "run scripts/refresh_notebooks.py on it"
    assert "widget-view" not in text and f"{COURSE.root}/" not in text
    for link in re.findall(r"\]\(([\w./-]+\.(?:ipynb|md))(?:#[\w-]*)?\)", text):
        assert (path.parent / link).exists(), link
