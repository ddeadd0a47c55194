"""course.toml, and what every chapter must satisfy."""

import importlib
import json
import re

import pytest

import gpulab
from gpulab.course.chapters import load_course
from gpulab.course.ipynb import differs
from gpulab.editions.markdown import FENCE, anchor
from gpulab.language.choice import twin_of

COURSE = load_course()
NOTEBOOKS = [COURSE.root / "start.ipynb", *(chapter.notebook for chapter in COURSE.chapters)]
TWINS = [twin_of(path) for path in NOTEBOOKS]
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
    paths = [path for top in ("part*", "appendix", "tasks") for path in root.glob(f"{top}/*/*.ipynb")]
    found = {path for path in paths if "." not in path.stem}  # an update leaves NAME.mine.ipynb
    assert found == {chapter.notebook for chapter in COURSE.chapters}


@pytest.mark.parametrize("path", [*NOTEBOOKS, *TWINS], ids=lambda path: path.stem)
def test_notebook_is_stored_with_clean_outputs(path):
    text = path.read_text()
    cells = json.loads(text)["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert all(cell["execution_count"] for cell in code), "nbval does not compare a cell that was stored unrun"
    assert not [
        out for cell in code for out in cell["outputs"] if out["output_type"] == "error" or out.get("name") == "stderr"
    ]
    assert not differs(path.read_bytes(), "code", "outputs"), "run scripts/refresh_notebooks.py on it"
    assert "widget-view" not in text and f"{COURSE.root}/" not in text
    assert "```cpp" not in markdown_of(path), "JupyterLab highlights only ```c++"
    assert not re.search(r"<[\w.]+ (object )?at 0x|<Figure size", text), "an object was dumped"


def markdown_of(path):
    """Of a page, or of a notebook's cells and outputs."""
    text = path.read_text()
    if path.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        parts = [cell["source"] for cell in cells if cell["cell_type"] == "markdown"]
        parts += [out.get("data", {}).get("text/markdown", "") for cell in cells for out in cell.get("outputs", [])]
        text = "\n".join(map("".join, parts))
    return text


def text_of(path):
    return FENCE.sub("", markdown_of(path))


def links_of(path):
    """(file, heading) for each link inside the course."""
    found = re.findall(
        r"(?m)(?:\]\(|^\[[^]]+\]: )([^\s)#:]*)(?:#([^\s)]+))?(?:\)|$)", re.sub(r"`.*?`", "", text_of(path))
    )
    return [((path.parent / file).resolve() if file else path, heading) for file, heading in found]


@pytest.mark.parametrize(
    "path",
    [*NOTEBOOKS, *TWINS, *sorted(COURSE.root.glob("*.md")), *sorted(COURSE.root.glob("docs/*.md"))],
    ids=lambda p: p.stem,
)
def test_no_link_is_dead(path):
    for file, heading in links_of(path):
        assert file.exists()
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", text_of(file))
            assert anchor(heading) in map(anchor, titles)


def test_each_lesson_links_to_the_next():
    for here, following in zip(NOTEBOOKS, [*NOTEBOOKS[1:], NOTEBOOKS[0]], strict=True):
        assert following in dict(links_of(here)), here.name


LAYOUT = {"kernels", "starters", "solutions", "recorded", "support", "data", "zh-CN.po"}
LAYOUT |= {f"{name}.py" for name in ("pictures", "predictions", "exercises", "benchmarks", "experiments", "examples")}


@pytest.mark.parametrize("chapter", COURSE.chapters, ids=lambda chapter: chapter.name)
def test_a_chapter_has_the_one_layout(chapter):
    programs = {COURSE.root / name for task in COURSE.tasks for name in task.settings.get("programs", ())}
    paths = [path for path in chapter.folder.iterdir() if path not in programs and path.suffix != ".ipynb"]
    names = {path.name for path in paths if not re.match(r"[._]|.*\.(new|mine)\b|vector_add$|results$", path.name)}
    assert names <= LAYOUT
    assert not [path for path in chapter.folder.rglob("*.py") if "runpy" in path.read_text()]


def test_lessons_import_only_the_documented_api():
    manual, packages = (COURSE.root / "docs/lesson-api.md").read_text(), {}
    for path in NOTEBOOKS:
        cells = json.loads(path.read_text())["cells"]
        code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        for package, names in re.findall(r"from (gpulab\S*) import (\([^)]*\)|.*)", code):
            packages.setdefault(package, set()).update(re.findall(r"\w+", names))
    assert packages.keys() <= set(re.findall(r"(?m)^## `(.*)`", manual))
    for package in [*packages, "gpulab.tritonkit"]:
        module = importlib.import_module(package)
        public = packages.get(package, set()).union(dir(module) if hasattr(module, "__path__") else ())
        assert not [name for name in public if not re.search(rf"`{name}\b", manual)]
        assert all(getattr(module, name) for name in public - {"tritonkit"})
