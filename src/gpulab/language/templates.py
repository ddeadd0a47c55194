"""Translates a finished sentence, by finding the catalogue's templates from which the code put it together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from gpulab.language.sentences import FIELD, has_english, without_code

LONGEST = 600  # characters. The course has no longer sentence, and the search grows with the cube of the length.
_MOST_SPLITS = 400
_MOST_JOINED_WORDS = 10
_SMALL_WORDS = {"a", "an", "and", "as", "at", "by", "for", "from", "in", "is", "of", "on", "or", "the", "to", "with"}
# How the code joins phrases, with no template of its own.
_JOINS = {
    "{a}.": "{a}。",
    "{a}:": "{a}：",
    "({a})": "（{a}）",
    "{a} ({b})": "{a}（{b}）",
    "{a}: {b}": "{a}：{b}",
    "{a}; {b}": "{a}；{b}",
    "{a}, {b}": "{a}，{b}",
    "{a} and {b}": "{a} 和 {b}",
    "{a} or {b}": "{a} 或 {b}",
    "{a} {b}": "{a} {b}",
}
_LOOSE_WORD = re.compile(r"(?<!\S)[A-Za-z][a-z]{3,}(?![^\s.,:;])")


class Reading(NamedTuple):
    text: str
    score: float = 0  # the letters that templates explain, less a little for each template


def _key(text: str) -> str:
    return " ".join(f"{text[:1].lower()}{text[1:]}".split())


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())


def _literal_words(template: str) -> list[str]:
    return _words(FIELD.sub(" ", template).replace("(s)", ""))


@cache
def _parts(template: str) -> tuple[list[re.Pattern[str]], list[str]]:
    """Patterns for the text around the fields, and the fields' names."""
    pieces = FIELD.split(template)
    patterns = [r"\s+".join(map(re.escape, re.split(r"\s+", text))).replace(r"\(s\)", "s?") for text in pieces[::3]]
    if template[0].isalpha():
        patterns[0] = f"(?i:{template[0]}){patterns[0][1:]}"
    patterns[-1] += r"\Z"
    return list(map(re.compile, patterns)), pieces[1::3]


def _is_whole(field: str) -> bool:
    plain = without_code(field)
    return (
        "\n" not in field and field.count("`") % 2 == 0 and sum(map(plain.count, "([")) == sum(map(plain.count, ")]"))
    )


def _splits(text: str, start: int, patterns: list[re.Pattern[str]]) -> Iterator[list[str]]:
    """Each way to fill the fields that come before these patterns."""
    if not patterns:
        yield []
        return
    found = patterns[0].search(text, start)
    while found:
        if _is_whole(field := text[start : found.start()]):
            yield from ([field, *rest] for rest in _splits(text, found.end(), patterns[1:]))
        found = patterns[0].search(text, found.start() + 1) if found.start() < len(text) else None


class Templates:
    def __init__(self, translations: Mapping[str, str]) -> None:
        self._exact = {_key(english): chinese for english, chinese in translations.items()}
        self._by_word: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for english, chinese in translations.items():
            if (FIELD.search(english) or "(s)" in english) and (words := _literal_words(english)):
                self._by_word[max(words, key=len).removesuffix("s")].append((english, chinese))
        self.read = lru_cache(maxsize=20_000)(self._read)

    def _read(self, text: str, is_label: bool, is_ours: bool = False) -> Reading:
        """A single word may be somebody's variable, so it is translated only if it `is_label`.

        `is_ours` says that the text fills a field of a sentence which is certainly the course's.
        """
        text = text.strip()
        if len(text) > LONGEST or not (words := _words(without_code(text))) or not (is_label or re.search(r"\s", text)):
            return Reading(text)
        if chinese := self._exact.get(_key(text)):
            return Reading(text if _key(chinese) == _key(text) else chinese, sum(map(len, words)))
        stems = dict.fromkeys(word.removesuffix("s") for word in _words(text))
        candidates = [*(each for stem in stems for each in self._by_word.get(stem, ())), *_JOINS.items()]
        readings = (reading for each in candidates for reading in self._readings(text, *each, is_label, is_ours))
        return max([Reading(text), *readings], key=lambda reading: reading.score)

    def _readings(self, text: str, english: str, chinese: str, is_label: bool, is_ours: bool) -> Iterator[Reading]:
        patterns, names = _parts(english)
        if not (first := patterns[0].match(text)) or (english == "{a} {b}" and text.count(" ") >= _MOST_JOINED_WORDS):
            return
        words = _literal_words(english)
        is_certain, is_vague = len(words) >= 3 and not set(words) <= _SMALL_WORDS, set(words) <= _SMALL_WORDS
        is_punctuation = not words and english != "{a} {b}"
        for fields in islice(_splits(text, first.end(), patterns[1:]), _MOST_SPLITS):
            if not is_certain and not words and not all(map(str.strip, fields)):
                continue
            inner = {
                name: self.read(
                    field, is_label if is_punctuation else f"{{{name}:t}}" in chinese, is_ours or not is_vague
                )
                for name, field in zip(names, fields, strict=True)
            }
            left = [reading.text for reading in inner.values()]
            if not (is_certain or is_punctuation) and any(map(has_english, left)):
                continue
            if is_vague and not (is_punctuation or is_ours) and any(map(_LOOSE_WORD.search, left)):
                continue
            if english == "{a} {b}" and has_english(" ".join(left)):
                continue
            score = sum(map(len, words)) + sum(reading.score for reading in inner.values()) - 0.25
            yield Reading(_filled(chinese, inner), score)


def _filled(chinese: str, fields: Mapping[str, Reading]) -> str:
    """A space stands between Chinese and a number or a name, but not between two Chinese characters."""
    text = FIELD.sub(lambda field: f"\0{fields[field[1]].text}\0" if field[1] in fields else field[0], chinese)
    han, mark = "[\u4e00-\u9fff]", "[\u3000-\u303f\uff00-\uffef]"
    gap = r"[ \0]*\0[ \0]*"
    text = re.sub(rf"(?<={mark}){gap}|{gap}(?={mark})|(?<={han}){gap}(?={han})", "", text)
    text = re.sub(rf"(?<={han})\0+(?=[\w`])|(?<=[\w`\])])\0+(?={han})", " ", text)
    return text.replace("\0", "").strip()
