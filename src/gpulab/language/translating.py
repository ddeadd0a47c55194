"""What the toolkit calls on a text just before it shows it. For an English reader, each returns its argument."""

import os
import re
from functools import cache
from pathlib import Path

from gpulab.language import catalogues
from gpulab.language.choice import is_chinese
from gpulab.language.comments import with_comments
from gpulab.language.sentences import sentences
from gpulab.language.templates import Templates

_MOST_SENTENCES, _MOST_LINES = 2000, 6  # of a text, and of a sentence. The rest is shown as it is.
_LEAD = re.compile(r"\s*(?:[-*#]+ )?")
# A quoted line of code, a line that a program printed, and what a compiler or Python itself said.
_NOT_OURS = re.compile(r"(?m)^ *\d* *\| .*|^ {4,}.*|(?<!\S)(?:(?:fatal )?error|warning|[A-Z]\w+Error): .*")


@cache
def _templates(folder: Path, _course: str) -> Templates:
    """The folder's own catalogue comes first. Another chapter's single words may mean something else here."""
    found: dict[str, str] = {}
    for path in catalogues.of_the_course():
        found |= {key: value for key, value in catalogues.compiled(path).messages().items() if " " in key}
    for path in [*catalogues.of_the_toolkit(), *catalogues.of_folders([folder])]:
        found |= catalogues.compiled(path).messages()
    return Templates(found)


def _sentence(templates: Templates, text: str, is_label: bool) -> str:
    """A line break may lie inside a sentence, or between two that have no full stop."""
    lines, done = text.split("\n"), []
    while lines:
        runs = ("\n".join(lines[:count]) for count in range(min(len(lines), _MOST_LINES), 0, -1))
        run = next((run for run in runs if templates.read(_LEAD.sub("", run, 1), is_label).score), lines[0])
        words = _LEAD.sub("", run, 1).rstrip()
        done.append(run.replace(words, templates.read(words, is_label).text, 1))
        del lines[: run.count("\n") + 1]
    return "\n".join(done)


def _ours(templates: Templates, text: str, is_label: bool) -> str:
    parts = sentences(text)
    for place in range(0, min(len(parts), 2 * _MOST_SENTENCES), 2):
        parts[place] = _sentence(templates, parts[place], is_label)
        if parts[place].endswith(("。", "？", "！")) and parts[place + 1 : place + 2] == [" "]:
            parts[place + 1] = ""
    return "".join(parts)


def translated(text: object, folder: Path | None = None, *, is_label: bool = False) -> str:
    """`folder` is the chapter that the text is about. A notebook's is the working folder."""
    text = str(text)
    if not is_chinese():
        return text
    templates = _templates(folder or Path(os.path.abspath(os.curdir)), os.environ.get("GPULAB_COURSE", ""))
    parts, start = [], 0
    for quoted in _NOT_OURS.finditer(text):
        parts += [_ours(templates, text[start : quoted.start()], is_label), quoted[0]]
        start = quoted.end()
    return "".join([*parts, _ours(templates, text[start:], is_label)])


def label(text: object, folder: Path | None = None) -> str:
    """For a heading, a button or a status, where even a single word is the course's own."""
    return translated(text, folder, is_label=True)


def chinese_comments(text: str, is_python: bool, folder: Path | None = None) -> str:
    paths = [*catalogues.of_folders([folder or Path.cwd()]), *catalogues.of_the_course()]

    def translation(comment: str) -> str | None:
        found = (catalogues.compiled(path).pgettext(catalogues.COMMENT, comment) for path in paths)
        return next((chinese for chinese in found if chinese != comment), None)

    return with_comments(text, is_python, translation)


def translated_source(text: str, is_python: bool, folder: Path | None = None) -> str:
    return chinese_comments(text, is_python, folder) if is_chinese() else text
