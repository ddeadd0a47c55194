"""One language's pages, written as the Markdown that Sphinx reads."""

import os
import re
from pathlib import Path

from blocks import fenced, folded
from notebooks import notebook_markdown
from pages import COURSE, HOME, Page, all_pages, navigation
from words import say

from gpulab.files import read_text
from gpulab.language.choice import EDITION

# The switch takes this link's place. What follows it in its paragraph stays.
_OTHER_LANGUAGE = re.compile(r"(?m)^\[(?:中文版?|English)\]\(\S+?\)[^\w\n\[`*(\N{FULLWIDTH LEFT PARENTHESIS}]*")
_TITLE = re.compile(r"(?m)^# .*\n")
_BILINGUAL = "docs/glossary"


def _how_to_run(source: Path) -> str:
    cloud, setup = (
        os.path.relpath(COURSE.root / f"docs/{name}.md", source.parent) for name in ("radeon-cloud", "setup")
    )
    what, how = (
        ("run a notebook", "start jupyter") if source.suffix == ".ipynb" else ("run commands", "start a terminal")
    )
    text = f"{say(what, file=source.relative_to(COURSE.root))}\n\n{say(how, cloud=cloud, setup=setup)}"
    return folded(say("how to run"), text, "how-to-run")


def _contents() -> str:
    trees = (
        [":hidden:", f":caption: {caption}", "", *(page.name for page in group)] for caption, group in navigation()
    )
    return "\n\n".join(fenced("{toctree}", "\n".join(tree)) for tree in trees)


def _markdown(page: Page, language: str, edition: Path) -> str:
    source = page.source(language)
    text = notebook_markdown(source, (edition / page.name).parent) if source.suffix == ".ipynb" else read_text(source)
    text = _OTHER_LANGUAGE.sub("", text, count=1)
    if page == HOME:  # which begins with how to run the course
        return f"{text}\n\n{_contents()}\n"
    is_untranslated = language == EDITION and not page.has_twin and page.name != _BILINGUAL
    notes = [_how_to_run(source), *[say("english only")] * is_untranslated]
    return _TITLE.sub(lambda title: "\n\n".join([title[0], *notes, ""]), text, count=1)


def stage(language: str, sources: Path, edition: Path) -> None:
    """The notebooks' pictures go straight into `edition`, the language's folder of the website."""
    for page in all_pages().values():
        path = sources / f"{page.name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_markdown(page, language, edition), encoding="utf-8")
