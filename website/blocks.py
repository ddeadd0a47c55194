"""Blocks of Markdown that hold any text unchanged."""

import re
from html import escape


def fenced(language: str, text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def raw(html: str) -> str:
    return fenced("{raw} html", f"\n{html}")


def folded(summary: str, markdown: str, kind: str) -> str:
    return "\n\n".join(
        [raw(f'<details class="{kind}"><summary>{escape(summary)}</summary>'), markdown, raw("</details>")]
    )
