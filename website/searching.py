"""A Sphinx extension: every section's text, for static/search.js.

Sphinx's own search looks up whole words, and Chinese has no spaces to show where a query's words end.
"""

import json
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx

_NOT_SEARCHED = "script, .headerlink, .how-to-run, .hint, .solution, .remark, gpulab-debugger, .output details"


def sections_of(name: str, body: str) -> list[dict[str, str]]:
    page = BeautifulSoup(body, "html.parser")
    for element in page.select(_NOT_SEARCHED):
        element.extract()
    title, found = page.select("h1")[0].get_text(), []
    for section in reversed(page.select("section")):  # so that none holds its subsections' text
        heading = section.extract().select("h1, h2, h3, h4, h5, h6")[0].extract().get_text()
        text = " ".join(section.get_text().split())
        found.append({"address": f"{name}.html#{section['id']}", "page": title, "heading": heading, "text": text})
    return found[::-1]


def setup(app: Sphinx) -> None:
    sections: list[dict[str, str]] = []

    def replace_sphinxs_search(app: Sphinx) -> None:
        app.builder.search = False  # type: ignore[attr-defined]

    def collect(app: Sphinx, name: str, _template: str, context: dict[str, Any], tree: object) -> None:
        if tree is not None:
            sections.extend(sections_of(name, context["body"]))

    def write(app: Sphinx, _error: Exception | None) -> None:
        """As a script, which unlike JSON also loads in a page that was opened as a file."""
        script = f"const SECTIONS = {json.dumps(sections, ensure_ascii=False)};\n"
        Path(app.outdir, "sections.js").write_text(script, encoding="utf-8")

    app.connect("builder-inited", replace_sphinxs_search)
    app.connect("html-page-context", collect)
    app.connect("build-finished", write)
