"""A Sphinx extension: anchors as GitHub makes them, and the sources' links turned into the website's."""

import posixpath
import shutil
from collections import Counter
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from docutils import nodes
from pages import COURSE, LANGUAGES, Page, all_pages
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from gpulab.editions.markdown import anchor
from gpulab.language.choice import EDITION, twin_of


def name_sections(_: Sphinx, tree: nodes.document) -> None:
    seen: Counter[str] = Counter()
    for section in tree.findall(nodes.section):
        name = anchor(section[0].astext())
        section["ids"] = [f"{name}-{seen[name]}" if seen[name] else name]
        seen[name] += 1


def _page_at(target: Path) -> Page | None:
    """A folder stands for the first page in it."""
    pages = all_pages().values()
    return next(
        (page for page in pages if target in (page.english, twin_of(page.english), *page.english.parents)), None
    )


def _place(target: Path, has_anchor: bool, edition: Path) -> str | None:
    """Where `target` lies, from the website's top. A file that is no page is copied there."""
    language = edition.name
    if not (target.exists() and target.is_relative_to(COURSE.root)):
        return None
    if page := _page_at(target):
        if target == twin_of(page.english):
            language = EDITION
        elif has_anchor and page.has_twin:  # the twin's anchors are Chinese
            language = LANGUAGES[0]
        return f"{language}/{page.name}.html"
    if target.is_dir():
        return None
    (copy := edition / target.relative_to(COURSE.root)).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(target, copy)
    return copy.relative_to(edition.parent).as_posix()


def redirect_links(app: Sphinx, tree: nodes.document) -> None:
    page, edition = all_pages()[app.env.docname], Path(app.outdir)

    def address(link: str) -> str:
        parts = urlsplit(link)
        if parts.scheme or parts.netloc or not parts.path:
            return link
        place = _place((page.english.parent / unquote(parts.path)).resolve(), bool(parts.fragment), edition)
        if place is None:
            source = page.source(edition.name).relative_to(COURSE.root)
            getLogger(__name__).warning("%s links to %s, which is no page or file of the course", source, unquote(link))
            return link
        path = posixpath.relpath(place, posixpath.dirname(f"{edition.name}/{page.name}"))
        return parts._replace(path=quote(path)).geturl()

    for reference in tree.findall(nodes.reference):
        if "refuri" in reference:
            reference["refuri"] = address(reference["refuri"])
    for image in list(tree.findall(nodes.image)):  # Sphinx would look for it among the staged files
        html = f'<img src="{escape(address(image["uri"]))}" alt="{escape(image.get("alt", ""))}">'
        image.replace_self(nodes.raw("", html, format="html"))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", name_sections, priority=100)  # before Sphinx collects contents and images
    app.connect("doctree-read", redirect_links, priority=100)
