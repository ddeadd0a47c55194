"""What the built files hold."""

import re
import runpy
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

import gpulab
from gpulab.course.chapters import load_course
from gpulab.course.ipynb import parse_notebook, source_of

COURSE = load_course()
LANGUAGES = ("en", "zh-CN")


@pytest.fixture(scope="module")
def faults_in(builder):
    return runpy.run_path(str(builder / "checking.py"))["faults_in"]


@pytest.fixture(scope="module", params=LANGUAGES)
def articles(request, site):
    top = site / request.param
    return {
        path.relative_to(top).with_suffix("").as_posix(): BeautifulSoup(path.read_text(), "html.parser").article
        for path in top.rglob("*.html")
    }


def name_of(path):
    return path.relative_to(COURSE.root).with_suffix("").as_posix()


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<a href="gone.html">', "is not in the website"),
        ('<a href="/other.html">', "is not in the website"),
        ('<a href="../outside.html">', "is not in the website"),
        ('<img src="gone.png">', "is not in the website"),
        ("""<div data-stepper='{"frames": [{"address": "gone.png"}]}'>""", "is not in the website"),
        ('<a href="other.html#gone">', "names no heading"),
        ('<a href="#gone">', "names no heading"),
        ('<script src="https://cdn.example/x.js"></script>', "another host"),
        ('<link rel="stylesheet" href="//cdn.example/x.css">', "another host"),
    ],
)
def test_the_check_finds(faults_in, tmp_path, html, fault):
    (site := tmp_path / "site").mkdir()
    (tmp_path / "outside.html").touch()
    (site / "other.html").write_text('<h1 id="占用率"><a href="https://example.org"><a href="#%E5%8D%A0用率">')
    (site / "page.html").write_text(html)
    (found,) = faults_in(site)
    assert found.startswith("page.html") and fault in found


def test_the_check_reads_style_sheets(faults_in, tmp_path):
    (tmp_path / "a.css").write_text('@import "https://cdn.example/a.css"; p { background: url(//cdn.example/b.png) }')
    assert len(faults_in(tmp_path)) == 2


@pytest.mark.slow
def test_a_folder_of_other_files_is_never_replaced(builder, tmp_path):
    pytest.importorskip("sphinx")
    (tmp_path / "notes.txt").write_text("mine")
    result = subprocess.run([sys.executable, builder / "build.py", tmp_path], capture_output=True, text=True)
    assert result.returncode and "new or empty folder" in result.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.slow
def test_every_link_leads_somewhere_and_nothing_comes_from_another_host(faults_in, site):
    assert faults_in(site) == []


@pytest.mark.slow
def test_every_lesson_and_manual_page_says_how_to_run_it(articles):
    manual = [path for path in COURSE.root.glob("docs/*.md") if ".zh-CN" not in path.name]
    for path in [COURSE.root / "start.ipynb", *(chapter.notebook for chapter in COURSE.chapters), *manual]:
        assert name_of(path) in articles[name_of(path)].select_one(".how-to-run").text


@pytest.mark.slow
def test_every_exercise_has_its_hints_and_its_solution_folded(articles):
    exercises = gpulab.all_exercises().values()
    for chapter in COURSE.chapters:
        own = [exercise for exercise in exercises if exercise.folder == chapter.folder]
        article = articles[name_of(chapter.notebook)]
        assert len(article.select("details.solution:not([open])")) == len(own), chapter.name
        assert len(article.select("details.hint:not([open])")) == sum(len(exercise.hints) for exercise in own)


@pytest.mark.slow
def test_every_explored_picture_has_its_frames(articles):
    for chapter in COURSE.chapters:
        cells = [cell for cell in parse_notebook(chapter.notebook.read_bytes())["cells"] if cell["cell_type"] == "code"]
        calls = sum(line.startswith("explore(") for cell in cells for line in source_of(cell).splitlines())
        steppers = articles[name_of(chapter.notebook)].select(".stepper")
        assert len(steppers) >= calls, f"Refresh {chapter.name} with GPULAB_STORE_FRAMES=1."


@pytest.mark.slow
def test_no_markdown_or_tex_is_left_unread(articles):
    for name, article in articles.items():
        prose = "".join(text for text in article.strings if not text.find_parent(["pre", "code", "script"]))
        assert re.findall(r".{0,20}(?:\S\*\*|\*\*\S|\]\(|\$|```).{0,20}", prose) == [], name
        first = article.select_one("h1 + p > a:first-child")  # the switch takes the place of the link to the twin
        assert not first or first.text not in ("中文版", "English"), name
        assert not [line for line in article.select("p") if line.text == "中文版"], name
        assert [formula.text for formula in article.select("math") if "\\" in formula.text] == [], name
