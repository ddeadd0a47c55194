"""Whether a translation says the same as its English, as far as a program can tell."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from markdown_it import MarkdownIt

from gpulab.editions import markdown
from gpulab.language.catalogues import CELL, COMMENT
from gpulab.language.comments import with_comments
from gpulab.language.sentences import FIELD, has_english

_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "万亿": 12, "万": 4, "亿": 8}
_NUMBER = re.compile(rf"(\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+(?:\.\d+)?)(?:\s*({'|'.join(_SCALES)}))?")
# Chinese may write in digits what English spells out.
_SPELT = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen",
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth",
    "- january february march april may june july august september october november december",
)


def _numbers(text: str) -> set[Decimal]:
    found = _NUMBER.findall(re.sub(r"\b\d-D\b|\b\d 维", " ", FIELD.sub(" ", markdown.prose(text))))
    return {Decimal(digits.replace(",", "")) * 10 ** _SCALES.get(scale, 0) for digits, scale in found}


def _spelt(text: str) -> set[int]:
    words = {word.removesuffix("s") for word in re.findall("[a-z]+", text.lower())}
    return {number for names in _SPELT for number, name in enumerate(names.split()) if name in words}


def _inline_code(text: str) -> set[str]:
    return {" ".join(code.split()) for _, code in markdown.CODE.findall(markdown.FENCE.sub("", text))}


def _listings(text: str) -> set[str]:
    """Without the words of their comments."""
    return {
        language + with_comments(code, language not in ("c++", "cpp"), lambda comment: re.sub(".+", "-", comment))
        for _, language, code in markdown.FENCE.findall(text)
    }


def _formulas(text: str) -> set[str]:
    found = markdown.FORMULA.findall(markdown.CODE.sub("", markdown.FENCE.sub("", text)))
    return {re.sub(r"\\text\{[^{}]*\}|\s", "", formula) for formula in found}


def _fields(text: str) -> set[str]:
    return {field[1] for field in FIELD.finditer(text)} | set(re.findall(r"%\(\w+\)s", text))


def _table_rows(text: str) -> set[str]:
    return {f"{len(re.findall(r'(?m)^ *[|]', text))} rows"}


_SHARED: dict[str, Callable[[str], set[str]]] = {
    "code": _inline_code,
    "listings": _listings,
    "formulas": _formulas,
    "links": lambda text: set(markdown.links(text)),
    "headings": lambda text: {" ".join(level for level, _ in markdown.headings(text))},
    "tables": _table_rows,
}


def disagreements(context: str | None, english: str, chinese: str) -> Iterator[str]:
    parts = _SHARED if context == CELL else {"code": _inline_code} | ({} if context else {"fields": _fields})
    for name, find in parts.items():
        if (wanted := find(english)) != (found := find(chinese)):
            yield f"The {name} differ. English has {sorted(wanted - found)}, and Chinese {sorted(found - wanted)}."
    if lost := _numbers(english) - _numbers(chinese):
        yield f"These numbers are missing: {', '.join(map(str, sorted(lost)))}."
    if added := _numbers(chinese) - _numbers(" ".join(_inline_code(english))) - _numbers(english) - _spelt(english):
        yield f"The English does not have these numbers: {', '.join(map(str, sorted(added)))}."
    if context == COMMENT and len(english.splitlines()) != len(chinese.splitlines()):
        yield f"A comment keeps its number of lines, which is {len(english.splitlines())}."
    if context == COMMENT and re.search(r'\*/|"""|\\$|"$', chinese) and not english.endswith('"'):
        yield "This would end the comment early, or join the next line to it."
    if context == CELL and has_english(markdown.prose(english)) and not re.search("[\u4e00-\u9fff]", chinese):
        yield "This is not Chinese."
    if context == CELL and "**" in re.sub(
        r"(?s)<code.*?</code>", "", MarkdownIt().render(markdown.FORMULA.sub("x", chinese))
    ):
        yield "Some ** do not make bold text. Move the punctuation that touches them outside."
