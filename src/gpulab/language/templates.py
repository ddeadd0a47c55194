"""Translates a finished sentence, by finding the catalogue's templates from which the code put it together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from gpulab.language.sentences import FIELD, has_english, without_code

LONGEST = 500  # characters. The course has no longer sentence, and the search grows with the cube of the length.
_MOST_MARKS = 16  # commas and the like, for the same reason
_MOST_SPLITS = 400
_MOST_JOINED_WORDS = 10
_TELLING = 8  # so many explained letters show that the text is the course's
_SMALL_WORDS = {"a", "an", "and", "as", "at", "by", "for", "from", "in", "is", "of", "on", "or", "the", "to", "with"}
# How the code joins phrases, with no template of its own.
_SIDE_BY_SIDE = "{a} {b}"
_JOINS = {
    "{a}:": "{a}：",
    ", {a}": "，{a}",
    "+ {a}": "+ {a}",
    "({a})": "（{a}）",
    "*{a}*": "*{a}*",
    "**{a}**": "**{a}**",
    "{a} ({b})": "{a}（{b}）",
    "{a}: {b}": "{a}：{b}",
    "{a}; {b}": "{a}；{b}",
    "{a}, {b}": "{a}，{b}",
    "{a} and {b}": "{a} 和 {b}",
    "{a} and of {b}": "{a} 和 {b}",
    "{a} or {b}": "{a} 或 {b}",
    _SIDE_BY_SIDE: _SIDE_BY_SIDE,
}
_CUT_SHORT = re.compile(r"^\s*(=|//) | (=|//)\s*\Z|,\Z")
_PROPER_NAME = re.compile(r"\w*[A-Z\d][\w.-]*\Z|cpu\Z")
_NAME = re.compile(r"(?!it\Z)[\w.-]*\w\Z")
_COUNT = re.compile(r"[\d,.]+%?\Z")
_HAN, _MARK = "[\u4e00-\u9fff]", "[\u3000-\u303f\uff00-\uffef]"


class Reading(NamedTuple):
    text: str
    score: float = 0  # the letters that templates explain, less a little for each template
    is_sure: bool = False  # a template that is certain covers it, or one of its clauses
    is_sentence: bool = False  # its template is a whole sentence, which no phrase can contain


def _key(text: str) -> str:
    """A phrase may begin a sentence, so its first letter does not count. A single word's does."""
    words = text.split()
    return " ".join([words[0][0].lower() + words[0][1:], *words[1:]]) if len(words) > 1 else text


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())


def _has_full_stop(text: str) -> bool:
    return text.endswith(".") and not text.endswith("..")


@cache
def literal_words(template: str) -> list[str]:
    return _words(FIELD.sub(" ", template).replace("(s)", ""))


def is_certain(template: str) -> bool:
    """Whether it has so many words of its own that no other text fits it by chance."""
    return len(words := literal_words(template)) >= 3 and not set(words) <= _SMALL_WORDS


@cache
def _parts(template: str) -> tuple[list[re.Pattern[str]], list[str]]:
    """Patterns for the text around the fields, and the fields' names."""
    pieces = FIELD.split(template)
    patterns = [r"\s+".join(map(re.escape, re.split(r"\s+", text))).replace(r"\(s\)", "s?") for text in pieces[::3]]
    if template[0].isalpha():
        patterns[0] = f"(?i:{template[0]}){patterns[0][1:]}"
    patterns = [f"{each}(?![a-z])" if each[-1:].isalpha() else each for each in patterns]
    patterns[-1] += r"\Z"
    return list(map(re.compile, patterns)), pieces[1::3]


def _is_whole(field: str) -> bool:
    plain = without_code(field)
    return field.count("`") % 2 == 0 and sum(map(plain.count, "([")) == sum(map(plain.count, ")]"))


def _splits(text: str, start: int, patterns: list[re.Pattern[str]], any_field: bool) -> Iterator[list[str]]:
    """Each way to fill the fields that come before these patterns."""
    if not patterns:
        yield []
        return
    found = patterns[0].search(text, start)
    while found:
        if "\n" not in (field := text[start : found.start()]) and (any_field or _is_whole(field)):
            yield from ([field, *rest] for rest in _splits(text, found.end(), patterns[1:], any_field))
        found = patterns[0].search(text, found.start() + 1) if found.start() < len(text) else None


class Templates:
    """Of two translations of one text, the later counts. Full stops are left off, since either side may add one."""

    def __init__(self, translations: Mapping[str, str]) -> None:
        self._exact: dict[str, str] = {}
        self._sentences: set[str] = set()  # the others are phrases
        self._by_word: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for english, chinese in reversed([*translations.items()]):
            self._exact.setdefault(_key(english), chinese)
            if re.fullmatch(r"\([^()]* [^()]*\)", english):  # a join puts the brackets back
                english, chinese = english[1:-1], chinese.removeprefix("（").removesuffix("）")
                self._exact.setdefault(_key(english), chinese)
            if _has_full_stop(english) and (" " in english or FIELD.search(english)):
                english, chinese = english[:-1], chinese.removesuffix("。").removesuffix(".")
                self._sentences.add(english)
                self._exact.setdefault(_key(english), chinese)
            if (FIELD.search(english) or "(s)" in english) and chinese != english and (words := literal_words(english)):
                self._by_word[max(words, key=len).removesuffix("s")].append((english, chinese))
        self.read = lru_cache(maxsize=20_000)(self._read)

    def _read(self, text: str, is_label: bool, is_ours: bool = False) -> Reading:
        """A single word may be somebody's variable, so it is translated only if it `is_label`.

        `is_ours` says that the text fills a field of a sentence which is certainly the course's.
        """
        text = text.strip()
        if len(text) > LONGEST or not (words := _words(without_code(text))) or (_NAME.match(text) and not is_label):
            return Reading(text)
        if chinese := self._exact.get(_key(text)):
            return Reading(text if _key(chinese) == _key(text) else chinese, sum(map(len, words)), True)
        if _has_full_stop(text):
            inner = self.read(text[:-1], is_label, is_ours)
            return inner._replace(text=inner.text + ("。" if re.search(_HAN, inner.text) and inner.score else "."))
        stems = dict.fromkeys(word.removesuffix("s") for word in _words(text))
        candidates = [each for stem in stems for each in self._by_word.get(stem, ())]
        if "\n" in text:
            candidates = [each for each in candidates if "\n" in each[0] or is_certain(each[0])]
        elif len(re.findall(r"[,;:] ", text)) <= _MOST_MARKS:
            candidates += _JOINS.items()
        readings = (reading for each in candidates for reading in self._readings(text, *each, is_label, is_ours))
        return max([Reading(text), *readings], key=lambda reading: reading.score + _TELLING / 2 * reading.is_sentence)

    def _readings(self, text: str, english: str, chinese: str, is_label: bool, is_ours: bool) -> Iterator[Reading]:
        (patterns, names), words, is_pair = _parts(english), literal_words(english), english == _SIDE_BY_SIDE
        is_too_long = is_pair and (text.count(" ") >= _MOST_JOINED_WORDS or "  " in text)
        if is_too_long or not (first := patterns[0].match(text)):
            return
        is_vague, is_punctuation = set(words) <= _SMALL_WORDS, not words and not is_pair
        is_phrase = english not in self._sentences
        for fields in islice(_splits(text, first.end(), patterns[1:], len(words) > 4), _MOST_SPLITS):
            if is_pair and fields[1].startswith("x "):  # as in "rows x cols"
                continue
            if not _can_fill(english, chinese, fields, is_phrase):
                continue
            labels = [is_label if is_punctuation else f"{{{name}:t}}" in chinese for name in names]
            if is_pair and _COUNT.match(fields[0]):
                labels[1] = True
            inner = [self.read(*each, is_ours or is_certain(english)) for each in zip(fields, labels, strict=True)]
            left = [reading.text for reading in inner]
            has_words_left = any(map(has_english, [" ".join(left)] if is_pair else left))
            is_chance = is_vague and not (is_punctuation or is_ours or is_label or _COUNT.match(fields[0].strip()))
            if is_chance and (
                is_pair or not (any(each.score for each in inner) or all(map(_PROPER_NAME.match, fields)))
            ):
                continue
            if is_phrase and words and (any(each.is_sentence for each in inner) or _ends_in_english(english, left)):
                continue
            if has_words_left and not (is_certain(english) or is_punctuation):
                continue
            own = sum(map(len, words)) - (1.5 if is_pair else 0.25)
            score = own + 0.999 * sum(reading.score for reading in inner)  # so that the longest template is outermost
            filled = _filled(chinese, dict(zip(names, left, strict=True)))
            is_unchanged = re.search(_MARK, filled) and not re.search(_HAN, filled)
            has_sure_part = is_punctuation and any(each.is_sure and each.score >= _TELLING for each in inner)
            yield Reading(text if is_unchanged else filled, score, is_certain(english) or has_sure_part, not is_phrase)


def _outside_brackets(text: str) -> str:
    return re.sub(r"[({\[].*[)}\]]", "()", without_code(text))


def _ends_in_english(english: str, fields: list[str]) -> bool:
    return english.endswith("}") and has_english(_outside_brackets(fields[-1]))


def _can_fill(english: str, chinese: str, fields: list[str], is_phrase: bool) -> bool:
    """A field at either end could take in a neighbouring clause, which would move with it. A formula is no phrase."""
    names, plain = _parts(english)[1], chinese.replace(":t}", "}")
    first, last = _outside_brackets(fields[0]), _outside_brackets(fields[-1])
    clause = "(: |, )" if is_phrase else ": "
    if english.startswith("{") and not plain.startswith(f"{{{names[0]}}}") and re.search(f"{clause}.", first):
        return False
    is_last_moved = english.endswith("}") and not plain.endswith(f"{{{names[-1]}}}")
    if is_last_moved and re.search(rf"{clause}|[?!:]\Z", last):
        return False
    if is_certain(english):
        return True
    if english.startswith("{number} ") and not re.search(r"\d", fields[0]):
        return False
    needed = fields[:1] if literal_words(english) else fields
    is_code = literal_words(english) and any(re.search(r"\(.* = .*;", field) for field in fields)
    return all(map(str.strip, needed)) and not is_code and not any(map(_CUT_SHORT.search, fields))


def _filled(chinese: str, fields: Mapping[str, str]) -> str:
    """A space stands between Chinese and a number or a name, but not between two Chinese characters."""
    text = FIELD.sub(lambda field: f"\0{fields[field[1]]}\0" if field[1] in fields else field[0], chinese)
    text = re.sub(rf":\0(?={_HAN})", "：", text)
    gap = r"[ \0]*\0[ \0]*"
    text = re.sub(rf"(?<={_MARK}){gap}|{gap}(?={_MARK})|(?<={_HAN}){gap}(?={_HAN})", "", text)
    text = re.sub(rf"(?<={_HAN})\0+(?=[\w`])|(?<=[\w`\])])\0+(?={_HAN})", " ", text)
    return re.sub(r"(?a)(?<=\w)，(?=\w+ = )", ", ", text.replace("\0", "")).strip()
