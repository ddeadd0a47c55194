"""Any cell of a lesson can be the first one run."""

import json
import re

import nbformat
import pytest
from jupyter_client.manager import run_kernel

import gpulab
from gpulab.course.chapters import load_course
from gpulab.course.ipynb import source_of
from gpulab.notebook import catching_up

CELLS = ["import math", "xs = [1]\nprint('noise')", "%student 5", "xs.append(2)", "print(xs)", "print(math.e > 2)"]


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    def write(sources):
        cells = [nbformat.v4.new_code_cell(source, id=f"c{number}") for number, source in enumerate(sources)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"gpulab": {}}), f"{tmp_path.name}.ipynb")

    monkeypatch.chdir(tmp_path)
    write(CELLS)
    return write


def test_a_cell_gets_the_values_that_run_all_would_give_it(lesson, cell, answers):
    assert cell("print(xs)", id="c4") == "This cell needs the cells above it, so 3 of them are run first.\n[1, 2]\n"
    assert cell("print(xs)", id="c4") == "[1, 2]\n" and not answers.exists()


def test_a_cell_that_needs_only_imports_runs_nothing_else(lesson, cell, shell):
    assert cell("print(math.e > 2)", id="c5") == "True\n" and "xs" not in shell.user_ns


def test_a_misspelt_name_runs_nothing(lesson, cell, shell):
    with pytest.raises(NameError):
        cell("print(xz)", id="c4")
    assert "math" not in shell.user_ns


def test_a_failure_above_stops_the_cell(lesson, cell):
    lesson(["x = 1 / 0", "print(x)"])
    with pytest.raises(gpulab.GpulabError, match="needs the cell that begins: x = 1 / 0"):
        cell("print(x)")


@pytest.mark.parametrize("chapter", load_course().chapters, ids=lambda chapter: chapter.name)
def test_every_name_that_a_cell_needs_comes_from_a_cell_that_would_be_run(chapter):
    cells = [
        source_of(cell) for cell in json.loads(chapter.notebook.read_text())["cells"] if cell["cell_type"] == "code"
    ]
    for number, code in enumerate(cells):
        if not re.search(r"(?m)^\s*[%!]+\w", code):
            needed = catching_up.needed_names(code) - {"display"}
            run = catching_up.cells_to_run(cells[:number], code, needed)
            assert needed <= {name for source in run for name in catching_up.names_of(source)[1]}, code


@pytest.mark.parametrize(
    ("chapter", "code", "words"),
    [
        ("tasks/task1", 'hand_in_form("task1")', "Run this cell for the form"),
        ("tasks/task1", "%student 7", "Your student ID is 7"),
        ("part0-intro/02-first-kernel", "refused = last_run()", "are run first"),
    ],
)
def test_in_a_real_kernel(root, chapter, code, words):
    cells = json.loads((root / chapter / f"{chapter.rpartition('/')[2]}.ipynb").read_text())["cells"]
    source, said = next((source_of(cell) for cell in cells if source_of(cell).startswith(code)), code), []
    with run_kernel(cwd=str(root / chapter)) as kernel:
        reply = kernel.execute_interactive(source, output_hook=lambda message: said.append(str(message["content"])))
    assert reply["content"]["status"] == "ok" and words in "".join(said)
