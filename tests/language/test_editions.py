"""The Chinese edition is complete and current, and says what the English says."""

import json
import re

import pytest
from fontTools.ttLib import TTFont

import gpulab
from gpulab.course.chapters import load_course
from gpulab.course.ipynb import exercise_cells, source_of
from gpulab.editions import markdown
from gpulab.editions.agreement import disagreements
from gpulab.editions.inventory import Entry, inventory, is_python_cell, pages
from gpulab.editions.messages import is_message, messages
from gpulab.editions.po_files import problems, read_translations
from gpulab.editions.twins import BASIS, basis, twin_notebook, twin_page
from gpulab.language import catalogues
from gpulab.language.choice import twin_of
from gpulab.language.comments import comments, with_comments
from gpulab.language.figures import FONT

COURSE = load_course()
NOTEBOOKS = [COURSE.root / "start.ipynb", *(chapter.notebook for chapter in COURSE.chapters)]
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def test_no_entry_is_missing_or_stale_or_disagrees():
    found = inventory(COURSE)
    assert set(found) >= {*catalogues.of_the_toolkit(), *catalogues.of_the_course()}
    wrong = [(path, *each) for path, entries in found.items() for each in problems(entries, read_translations(path))]
    assert not wrong, "run scripts/translate.py"


def test_a_missing_and_a_stale_entry_are_named():
    found = problems([Entry(None, "The new words.", "a.py")], {(None, "The old words."): "旧的话。"})
    assert [(english, problem[:12]) for english, problem in found] == [
        ("The new words.", "It has no tr"),
        ("The old words.", "It is stale:"),
    ]


ENGLISH = "## Sums\n\nAdd 1,024 floats of 67 million with `add`, in $n^2$ steps. See [this](a.md#b)."
ENGLISH += "\n\n```c++\nx = 1;  // one\n```"
CHINESE = "## 求和\n\n用 `add` 把 6700 万个浮点数中的 1,024 个相加，共 $n^2$ 步。见[这里](a.md#b)。"
CHINESE += "\n\n```c++\nx = 1;  // 一\n```"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("1,024", "1,042", "numbers are missing"),
        ("6700 万", "67 万", "numbers are missing"),
        ("相加", "相加 3 次", "does not have these numbers"),
        ("`add`", "`sum`", "code differ"),
        ("x = 1;", "x = 2;", "listings differ"),
        ("n^2", "n^3", "formulas differ"),
        ("#b", "#c", "links differ"),
        ("## ", "### ", "headings differ"),
        ("相加", "**相加（add）**吧", "bold"),
    ],
)
def test_a_difference_between_the_languages_is_found(old, new, words):
    assert not list(disagreements("cell", ENGLISH, CHINESE))
    assert words in " ".join(disagreements("cell", ENGLISH, CHINESE.replace(old, new)))


def test_a_message_keeps_its_fields_and_a_comment_its_lines():
    assert "fields differ" in next(disagreements(None, "Line {n} of {file}", "第 {n} 行"))
    assert "number of lines" in next(disagreements("comment", "One line,\nand the next.", "只有一行。"))


def test_templates_come_from_the_code_with_no_marks():
    code = '''
_TAIL = "{name} is still running."
def f():
    """Not shown to anybody."""
    re.search("not a message", text)
    say(f"It {'reads' if a else 'writes'} {len(rows):,} row{'s' * (n != 1)}. Try again.", f"The {_TAIL}")
'''
    assert {text for _, text in messages(code) if is_message(text)} == {
        *("It reads {rows} row(s).", "It writes {rows} row(s).", "Try again."),
        *("{name} is still running.", "The {name} is still running."),
    }


@pytest.mark.parametrize(
    ("text", "is_python", "found"),
    [
        ('// One\n// block.\nputs("// no");  // own\nint n = 4;  // tune: 4, 8\n', False, ["One\nblock.", "own"]),
        ('"""Doc\n\nstring."""\nx = "# no" // 2  # own\ns = """no"""  # noqa\n', True, ["Doc\nstring.", "own"]),
    ],
)
def test_only_comments_are_changed(text, is_python, found):
    assert comments(text, is_python) == found
    changed = with_comments(text, is_python, str.upper)
    assert comments(changed, is_python) == [each.upper() for each in found] and changed.lower() == text.lower()
    assert with_comments(text, is_python, lambda _: "a\nb\nc") == text


@each_notebook
def test_a_twin_is_current_and_has_the_same_code(path):
    english, twin = (json.loads(each.read_text()) for each in (path, twin_of(path)))
    advice = "run scripts/refresh_notebooks.py"
    assert [source_of(cell) for cell in twin["cells"]] == [cell["source"] for cell in twin_notebook(path)["cells"]], (
        advice
    )
    assert twin["metadata"][BASIS] == basis(path), advice
    assert f"[中文版]({twin_of(path).name})" in source_of(english["cells"][0])
    assert f"[English]({path.name})" in source_of(twin["cells"][0]) and "模型" in source_of(twin["cells"][0])

    def code_of(notebook):
        sources = (source_of(cell) for cell in notebook["cells"] if cell["cell_type"] == "code")
        bare = (with_comments(each, is_python_cell(each), lambda text: re.sub(".+", "-", text)) for each in sources)
        return "\n".join(bare).removeprefix("# -\n")

    assert code_of(twin) == code_of(english)
    for _, name, text in exercise_cells(twin):
        assert gpulab.find_exercise(name).is_untouched(text), name


@each_notebook
def test_a_twin_leads_to_twins(path):
    cells = json.loads(twin_of(path).read_text())["cells"]
    texts = [source_of(cell) for cell in cells if cell["cell_type"] == "markdown"]
    texts += [
        "".join(out.get("data", {}).get("text/markdown", "")) for cell in cells for out in cell.get("outputs", [])
    ]
    files = [link.partition("#")[0] for text in texts for link in markdown.links(text) if ":" not in link]
    assert [file for file in files if file and twin_of(path.parent / file).exists()] == [path.name]


@pytest.mark.parametrize("page", pages(COURSE.root), ids=lambda page: page.stem)
def test_a_page_of_the_manual_is_current(page):
    assert twin_of(page).read_text() == twin_page(page), "run scripts/translate.py"
    assert f"[中文版]({twin_of(page).name})" in page.read_text()


def test_the_font_has_every_character_that_a_figure_can_show():
    paths = [*catalogues.of_the_toolkit(), *catalogues.of_the_course()]
    used = {ord(c) for path in paths for text in catalogues.compiled(path).messages().values() for c in text}
    assert not [chr(code) for code in used - TTFont(FONT).getBestCmap().keys() if code >= 0x2E80]
