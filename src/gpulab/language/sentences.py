"""The unit of translation. A catalogue holds the sentences of the code, so finished text is cut in the same places."""

import re

FIELD = re.compile(r"\{(\w+)(:t)?\}")  # in a translation, `:t` says that a field of one word is translated too
_END = re.compile(
    r"""
    `[^`\n]*`
    | (?P<gap> (?<=[.?!])(?<!\.\.)\s+ | (?<=[.?!][)*])\s+ | (?<=\.\*\*)\s+ | (?<=:)[ ]*\n\s* | \s*\n[ ]*\n\s*
               | \s*\n(?=\s|[-*\#]|\d\.\s)\s* )
    """,
    re.VERBOSE,
)
_PLAIN = r"(?:[aAI]|[A-Za-z][a-z]+)(?:'s)?"
_PROSE = re.compile(
    rf"(?<![^\s(*\"\u2e80-\uffef]){_PLAIN},?\s[a-z]{{2,}}(?:'s)?(?![^\s.,:;?!)*\"\u2e80-\uffef]| [=x] )"
)


def sentences(text: str) -> list[str]:
    """Sentences at the even places, and what lies between them at the odd places."""
    parts, start = [], 0
    for end in _END.finditer(text):
        if end["gap"]:
            parts += [text[start : end.start()], end[0]]
            start = end.end()
    return [*parts, text[start:]]


def without_code(text: str) -> str:
    return re.sub(r"`[^`]*`", "`", text)


def has_english(text: str) -> bool:
    """Whether two plain words follow each other."""
    return bool(_PROSE.search(without_code(text)))
