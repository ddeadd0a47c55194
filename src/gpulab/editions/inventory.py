"""What each catalogue must hold, read from the English sources."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from babel.messages.extract import extract_from_file

from gpulab.course.chapters import Course
from gpulab.course.ipynb import parse_notebook, source_of
from gpulab.editions import markdown
from gpulab.editions.messages import is_message, messages, templates_in
from gpulab.files import read_text
from gpulab.hip.runtime.launches import Counts
from gpulab.language.catalogues import CELL, COMMENT, NAME, PAGES, TOOLKIT, WEB
from gpulab.language.choice import EDITION
from gpulab.language.comments import comments
from gpulab.tritonkit.counts import COUNTS
from gpulab.troubleshooting.table import known_errors

_PACKAGE = TOOLKIT.parents[1]
# These write code, or run before the toolkit is installed, or write for a project whose language is English.
_NOT_TRANSLATED: tuple[str, ...] = (
    "editions/",
    "language/templates",
    "language/figures",
    "machine/setup/",
    "grading/demo",
    "reporting/markdown",
    "agent/model",
)
_NOT_TRANSLATED += tuple(f"hip/simulator/{name}" for name in ("arithmetic", "lanes", "packed", "scalars", "vectors"))
_SHOWN_FOLDERS = ("kernels", "starters", "solutions")
_SOURCES = (".py", ".hip", ".h", ".cu", ".cuh", ".cpp", ".yaml")
_ENGINES_WORDS = ("read", "write", "atomic", "shuffle", "ballot", "barrier")  # which its C++ reports
BILINGUAL_PAGES = ("glossary.md",)


@dataclass(frozen=True)
class Entry:
    context: str | None
    english: str
    origin: str
    is_required: bool = True

    @property
    def key(self) -> tuple[str | None, str]:
        return self.context, self.english


def is_python_cell(source: str) -> bool:
    return not source.startswith("%%") or not re.search(r"(?m)^#include|__global__", source)


def _messages(code: str, origin: str, with_docstrings: bool = False) -> Iterator[Entry]:
    return (Entry(None, text, origin, is_message(text)) for _, text in messages(code, with_docstrings))


def _texts(texts: Iterable[str], origin: str) -> Iterator[Entry]:
    return (Entry(None, sentence, origin) for text in texts for sentence in templates_in(text))


def _comments(text: str, is_python: bool, origin: str) -> Iterator[Entry]:
    return (Entry(COMMENT, comment, origin) for comment in comments(text, is_python) if re.search("[a-z]{3}", comment))


def _notebook(path: Path) -> Iterator[Entry]:
    for cell in parse_notebook(path.read_bytes())["cells"]:
        source = source_of(cell)
        if cell["cell_type"] == "markdown":
            yield Entry(CELL, markdown.OTHER_LANGUAGE.sub("", source), path.name)
            continue
        yield from _comments(source, is_python_cell(source), path.name)
        if not source.startswith("%"):
            yield from _messages(source, path.name)


def _shown_by(notebook: Path) -> str:
    outputs: list[Any] = [
        out for cell in parse_notebook(notebook.read_bytes())["cells"] for out in cell.get("outputs", [])
    ]
    return "".join("".join(out.get("text") or out.get("data", {}).get("text/plain", "")) for out in outputs)


def _chapter(notebook: Path) -> Iterator[Entry]:
    yield from _notebook(notebook)
    shown = _shown_by(notebook)
    for path in sorted(path for path in notebook.parent.rglob("*") if path.suffix in _SOURCES and "." not in path.stem):
        text, origin = read_text(path), path.relative_to(notebook.parent).as_posix()
        is_shown = origin.startswith(_SHOWN_FOLDERS)
        for entry in _comments(text, path.suffix in (".py", ".yaml"), origin):
            if is_shown or entry.english.partition("\n")[0] in shown:
                yield entry
        if path.suffix == ".py" and not is_shown and not origin.startswith("data/"):
            yield from _messages(text, origin)


def _start(root: Path) -> Iterator[Entry]:
    yield from _notebook(root / "start.ipynb")
    tasks = tomllib.loads(read_text(root / "course.toml"))["tasks"].values()
    yield from _texts((task[key] for task in tasks for key in ("title", "reflection") if key in task), "course.toml")


def _marked(method: str, files: Iterable[Path]) -> Iterator[Entry]:
    """Page templates and JavaScript mark their texts in the usual way."""
    for file in sorted(files):
        options = {"trimmed": "true", "silent": "false", "template_string": "true"}
        yield from (Entry(None, str(found[1]), file.name) for found in extract_from_file(method, file, options=options))


def _toolkit() -> Iterator[tuple[str, Entry]]:
    for path in sorted(_PACKAGE.rglob("*.py")):
        origin = path.relative_to(_PACKAGE).as_posix()
        if not origin.startswith(_NOT_TRANSLATED):
            package = origin.partition("/")[0] if "/" in origin else "common"
            yield from ((package, entry) for entry in _messages(read_text(path), origin, package == "cli"))
    counts = [name.replace("_", " ") for name in (*(each.name for each in fields(Counts)), *COUNTS, "threads")]
    yield from (
        ("measure", entry)
        for entry in _texts(
            [*_ENGINES_WORDS, *counts, *(f"{{number}} {name}" for name in counts)], "hip/runtime/launches.py"
        )
    )
    causes = (text for error in known_errors() for text in (error.cause, error.fix))
    yield from (("troubleshooting", entry) for entry in _texts(causes, "troubleshooting/known_errors.toml"))


def pages(root: Path) -> list[Path]:
    """The manual's English pages that have a twin."""
    return sorted(path for path in root.glob("docs/*.md") if "." not in path.stem and path.name not in BILINGUAL_PAGES)


def catalogue_of(english: Path) -> Path:
    """Of a notebook, or of a page of the manual."""
    return english.parent / NAME if english.suffix == ".ipynb" else english.parent / EDITION / f"{english.stem}.po"


def _page(path: Path) -> Iterator[Entry]:
    for block in markdown.blocks(markdown.OTHER_LANGUAGE.sub("", read_text(path))):
        is_link_list = all(re.match(r"\[[^]]+\]: ", line) for line in block.splitlines())
        if not is_link_list and re.search("[A-Za-z]", markdown.prose(block)):
            yield Entry(CELL, block, path.name)
        for _, language, code in markdown.FENCE.findall(block):
            yield from _comments(code, language not in ("c++", "cpp"), path.name)


def inventory(course: Course) -> dict[Path, list[Entry]]:
    """By catalogue. A sentence that several packages of the toolkit have is listed only for the first."""
    found: dict[Path, list[Entry]] = {}
    in_toolkit: set[str] = set()
    for package, entry in _toolkit():
        if entry.english not in in_toolkit:
            found.setdefault(TOOLKIT / f"{package}.po", []).append(entry)
            in_toolkit.add(entry.english)
    found[PAGES] = [*_marked("jinja2", _PACKAGE.glob("grading/templates/*"))]
    found[WEB] = [*_marked("javascript", _PACKAGE.glob("debugger/web/*.js"))]
    found[course.root / NAME] = [*_start(course.root)]
    for chapter in course.chapters:
        own = (e for e in _chapter(chapter.notebook) if e.context or not e.is_required or e.english not in in_toolkit)
        found[chapter.folder / NAME] = [*own]
    found |= {catalogue_of(page): [*_page(page)] for page in pages(course.root)}
    return {path: _distinct(entries) for path, entries in found.items()}


def _distinct(entries: list[Entry]) -> list[Entry]:
    first: dict[tuple[str | None, str], Entry] = {}
    for entry in entries:
        first.setdefault(entry.key, entry)
    return [entry for entry in first.values() if entry.english]
