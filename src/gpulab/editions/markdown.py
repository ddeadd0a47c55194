"""The parts of Markdown that the two editions share: blocks, code, formulas, headings and links."""

import re

FENCE = re.compile(r"(?ms)^ *(`{3,})([^\n`]*)\n(.*?)^ *\1$")
CODE = re.compile(r"(?s)(`+)(.+?)\1")
FORMULA = re.compile(r"(?s)\$\$.+?\$\$|\$[^$]+\$")
LINK = re.compile(r"(?m)(?:(?<=\]\()|(?<=\]: ))((?:[^\s()]|\([^\s()]*\))+)(?=\)|$)")
_HEADING = re.compile(r"(?m)^(#+) (.*)")
# The last line of a notebook's first cell, or the one under a page's title.
OTHER_LANGUAGE = re.compile(r"\n\n\[中文版\]\(\S+\)(?=\n|\Z)")


def blocks(page: str) -> list[str]:
    """What blank lines separate, outside code."""
    held = FENCE.sub(lambda fence: fence[0].replace("\n", "\0"), page.strip())
    return [block.replace("\0", "\n") for block in re.split(r"\n{2,}", held)]


def headings(text: str) -> list[tuple[str, str]]:
    """Each as its #s and its words."""
    return _HEADING.findall(FENCE.sub("", text))


def links(text: str) -> list[str]:
    return LINK.findall(CODE.sub("", FENCE.sub("", text)))


def prose(text: str) -> str:
    return re.sub(r"(?s)<!--.*?-->", " ", LINK.sub("", FORMULA.sub(" ", CODE.sub(" ", FENCE.sub(" ", text)))))


def anchor(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def jupyter_anchor(heading: str) -> str:
    return heading.replace("`", "").replace(" ", "-")
