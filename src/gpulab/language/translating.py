"""What the toolkit calls on a text just before it shows it. For an English reader, nothing changes."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from gpulab.errors import GpulabError
from gpulab.language import catalogues
from gpulab.language.choice import is_chinese
from gpulab.language.comments import with_comments
from gpulab.language.sentences import FIELD, has_english, sentences, without_code
from gpulab.language.templates import Reading, Templates, is_certain

_MOST_CHARACTERS = 100_000  # of one text. The rest is shown as it is.
_MOST_LINES = 6  # of one sentence
_LEAD = re.compile(r"\s*(?:[-*#]+ )?")
_COLUMN_GAP = re.compile(r"( {2,}| ?\| ?)")
# A listing, and what a compiler or Python itself said.
_NOT_OURS = re.compile(
    r"(?m)^```(?s:.*?)^```|^ +\d* *[|│] .*|.* │ .*"
    r"|(?:(?:^ *|(?<=: )|fatal )(?:error|warning)|\b[A-Z]\w+Error): (?P<said>.*)"
)
_QUOTED = "    "  # a line that is indented this far may be code, or a program's output
# The share of its letters that the templates must explain in such a line, or in one that still has English in it.
_ENOUGH = 0.55


class Verbatim(str):
    """Code or a name, in a place where other texts are translated."""


@cache
def _templates(folder: Path, _course: str) -> Templates:
    """The folder's own catalogue comes first. Another chapter's few words may mean something else here."""
    found: dict[str, str] = {}
    for path in catalogues.of_the_course():
        messages = catalogues.compiled(path).messages().items()
        found |= {key: value for key, value in messages if (is_certain(key) if FIELD.search(key) else " " in key)}
    for path in [*catalogues.of_the_toolkit(), *catalogues.of_folders([folder])]:
        for english, chinese in catalogues.compiled(path).messages().items():
            found.pop(english, None)
            found[english] = chinese
    return Templates(found)


def _line(templates: Templates, text: str, is_label: bool) -> Reading:
    """As a whole, or else column by column."""
    words = _LEAD.sub("", text, 1).rstrip()
    if words.count("*") == 1:  # one end of emphasis that covers several sentences
        words = words.strip("*")
    reading = templates.read(words, is_label)
    if len(parts := _COLUMN_GAP.split(words)) > 1 and "\n" not in words:
        cells = [templates.read(cell, is_label or words.startswith("|")) for cell in parts[::2]]
        if (score := sum(cell.score for cell in cells)) > reading.score:
            parts[::2] = [cell.text for cell in cells]
            reading = Reading("".join(parts), score)
    is_doubtful = text.startswith(_QUOTED) or (has_english(reading.text) and not reading.is_sure)
    if is_doubtful and reading.score < _ENOUGH * len(re.findall("[A-Za-z]", without_code(words))):
        return Reading(text)
    return Reading(text.replace(words, reading.text, 1), reading.score)


def _sentence(templates: Templates, text: str, is_label: bool) -> str:
    """A line break may lie inside a sentence, or between two that have no full stop."""
    lines, done = text.split("\n"), []
    while lines:
        for count in range(min(len(lines), _MOST_LINES), 0, -1):
            if (reading := _line(templates, "\n".join(lines[:count]), is_label)).score:
                break
        done.append(reading.text)
        del lines[:count]
    return "\n".join(done)


def _ours(templates: Templates, text: str, is_label: bool) -> str:
    parts = ["", *sentences(text), ""]
    for place in range(1, len(parts), 2):
        indent = "".join(re.findall(r"(?<=\n) *\Z", parts[place - 1]))
        parts[place] = _sentence(templates, indent + parts[place], is_label).removeprefix(indent)
        if parts[place].endswith(("。", "？", "！")) and parts[place + 1] == " ":
            parts[place + 1] = ""
    return "".join(parts)


def translated(text: object, folder: Path | None = None, *, is_label: bool = False) -> str:
    """`folder` is the chapter that the text is about. A notebook's is the working folder."""
    if isinstance(text, Verbatim) or not is_chinese():
        return str(text)
    try:
        templates = _templates(folder or Path(os.path.realpath(os.curdir)), os.environ.get("GPULAB_COURSE", ""))
    except (GpulabError, FileNotFoundError):  # the text may be the report that the cache or the working folder is gone
        return str(text)
    text, rest = str(text)[:_MOST_CHARACTERS], str(text)[_MOST_CHARACTERS:]
    parts, start = [], 0
    for quoted in _NOT_OURS.finditer(text):
        parts += [_ours(templates, text[start : quoted.start()], is_label), quoted[0]]
        if "Error: " in quoted[0] and (said := quoted["said"]):  # an exercise's stand-ins raise Python's errors too
            ours = (_line(templates, _QUOTED + each, False).text.removeprefix(_QUOTED) for each in sentences(said))
            parts[-1] = quoted[0].removesuffix(said) + "".join(ours).replace("。 ", "。")
        start = quoted.end()
    return "".join([*parts, _ours(templates, text[start:], is_label), rest])


def label(text: object, folder: Path | None = None) -> str:
    """For a heading, a button or a status, where even a single word is the course's own."""
    return translated(text, folder, is_label=True)


def say(*parts: object, sep: str | None = " ", **how: Any) -> None:
    """As `print`, for the course's own words."""
    print(translated((" " if sep is None else sep).join(map(str, parts))), **how)


def chinese_comments(text: str, is_python: bool, folder: Path) -> str:
    """By this folder's catalogue alone, so that the result is the same wherever it is asked for."""
    paths = catalogues.of_folders([folder])
    return with_comments(text, is_python, catalogues.compiled(paths[0]).comment) if paths else text


def translated_source(text: str, is_python: bool, folder: Path | None = None) -> str:
    """For showing. A lesson may show a file of another chapter."""
    if not is_chinese():
        return text
    paths = [*catalogues.of_folders([folder or Path.cwd()]), *catalogues.of_the_course()]
    found = [catalogues.compiled(path) for path in paths]
    return with_comments(text, is_python, lambda english: next(filter(None, (c.comment(english) for c in found)), None))
