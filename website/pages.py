"""Which pages the website has, in which order, and where each one lies."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from words import say

from gpulab.course.chapters import load_course
from gpulab.editions.markdown import links
from gpulab.files import read_text
from gpulab.language.choice import EDITION, twin_of
from gpulab.language.translating import label

LANGUAGES = ("en", EDITION)  # each is a folder of the website
COURSE = load_course()


@dataclass(frozen=True)
class Page:
    english: Path

    @property
    def name(self) -> str:
        """Its address in either language's folder, less `.html`."""
        name = self.english.relative_to(COURSE.root).with_suffix("").as_posix()
        return "index" if name == "README" else name

    @property
    def has_twin(self) -> bool:
        return twin_of(self.english).is_file()

    def source(self, language: str) -> Path:
        return twin_of(self.english) if language == EDITION and self.has_twin else self.english


HOME = Page(COURSE.root / "README.md")


def _manual() -> list[Path]:
    """In the order of the README's table, and then the pages that it leaves out."""
    found = sorted(path for path in COURSE.root.glob("docs/*.md") if not path.stem.endswith(EDITION))
    found += [COURSE.root / "CONTRIBUTING.md", COURSE.root / "CHANGELOG.md"]
    table = re.split(r"(?m)^## ", read_text(HOME.english))[-1]
    listed = [COURSE.root / link.partition("#")[0] for link in links(table)]
    return list(dict.fromkeys([*(path for path in listed if path in found), *found]))


@cache
def navigation() -> list[tuple[str, list[Page]]]:
    """Each group's caption and pages."""

    def chapters(task: str | None) -> list[Page]:
        return [Page(chapter.notebook) for chapter in COURSE.chapters if chapter.task == task]

    return [
        (say("start"), [Page(COURSE.root / "start.ipynb")]),
        *((label(task.title), chapters(task.id)) for task in COURSE.tasks),
        (say("appendices"), chapters(None)),
        (say("manual"), [Page(path) for path in _manual()]),
    ]


@cache
def all_pages() -> dict[str, Page]:
    return {page.name: page for page in [HOME, *(page for _, group in navigation() for page in group)]}
