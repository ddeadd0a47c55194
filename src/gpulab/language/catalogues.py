"""The gettext catalogues: one for each package of the toolkit, one in each chapter, and one for the start page."""

import gettext
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gpulab.course.chapters import load_course
from gpulab.errors import GpulabError
from gpulab.language.choice import EDITION

TOOLKIT = Path(__file__).with_name(EDITION)
PAGES, WEB = TOOLKIT / "pages.po", TOOLKIT / "web.po"  # for Jinja and JavaScript, which mark their own texts
NAME = f"{EDITION}.po"
CELL, COMMENT = "cell", "comment"  # the contexts. A message has none.


class Compiled(gettext.GNUTranslations):
    _catalog: dict[str, str]

    def messages(self) -> dict[str, str]:
        return {english: chinese for english, chinese in self._catalog.items() if english and "\x04" not in english}

    def comment(self, english: str) -> str | None:
        return self._catalog.get(f"{COMMENT}\x04{english}")


@cache
def _compiled(path: Path, stamp: tuple[int, int]) -> Compiled:
    from gpulab.machine.cache import cached, digest  # which an English reader's `--help` must not wait for

    def build(folder: Path) -> None:
        from babel.messages.mofile import write_mo
        from babel.messages.pofile import read_po

        with path.open("rb") as source, (folder / "zh.mo").open("wb") as product:
            write_mo(product, read_po(source))

    with cached(lambda: digest([path.read_bytes()]), "zh.mo", build).open("rb") as file:
        return Compiled(file)


def compiled(path: Path) -> Compiled:
    return _compiled(path, (path.stat().st_mtime_ns, path.stat().st_size))


def of_the_toolkit() -> list[Path]:
    return sorted(path for path in TOOLKIT.glob("*.po") if path not in (PAGES, WEB))


def of_folders(folders: Sequence[Path]) -> list[Path]:
    return [folder / NAME for folder in folders if (folder / NAME).is_file()]


def of_the_course() -> list[Path]:
    try:
        course = load_course()
    except GpulabError:  # a kernel of one's own needs no course
        return []
    return of_folders([course.root, *(chapter.folder for chapter in (*course.chapters, *course.private))])
