"""The Chinese twin of a notebook or of a page: the same code, with the catalogue's prose and comments."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from gpulab.course.ipynb import parse_notebook, source_of, stamp
from gpulab.editions import markdown
from gpulab.editions.inventory import BILINGUAL_PAGES, catalogue_of, is_python_cell
from gpulab.editions.po_files import read_translations
from gpulab.files import read_text
from gpulab.language.catalogues import CELL, compiled
from gpulab.language.choice import EDITION, TWIN_MARK, twin_of
from gpulab.language.comments import with_comments
from gpulab.machine.cache import digest

BASIS = "gpulab_twin"  # in a twin's metadata
_BACK = "[English]({name}) · 本页由语言模型从英文版翻译而来，如有出入，以英文版为准。"
_MARK_LINE = f"{TWIN_MARK}（这行注释让本页的输出使用中文）\n"


def _has_twin(path: Path) -> bool:
    if path.suffix == ".md":
        return path.name == "README.md" or (path.parent.name == "docs" and path.name not in BILINGUAL_PAGES)
    return path.suffix == ".ipynb"


def _prose_of(path: Path) -> list[str]:
    if path.suffix == ".md":
        return markdown.blocks(markdown.OTHER_LANGUAGE.sub("", read_text(path)))
    cells = parse_notebook(path.read_bytes())["cells"]
    return [markdown.OTHER_LANGUAGE.sub("", source_of(cell)) for cell in cells if cell["cell_type"] == "markdown"]


@cache
def _anchors(path: Path) -> dict[str, str]:
    """Those of its Chinese headings, by the English ones."""
    if path.name == "README.md":  # whose twin is written, and not generated
        pairs = [(read_text(path), read_text(twin_of(path)))]
    else:
        pairs = [(text, compiled(catalogue_of(path)).pgettext(CELL, text)) for text in _prose_of(path)]
    headings = (both for pair in pairs for both in zip(*map(markdown.headings, pair), strict=False))
    make = markdown.anchor if path.suffix == ".md" else markdown.jupyter_anchor
    return {markdown.anchor(english): make(chinese) for (_, english), (_, chinese) in headings}


def _redirected(link: str, here: Path) -> str:
    name, _, anchor = link.partition("#")
    path = Path(os.path.normpath(here.parent / name)) if name else here
    if ":" in name or not _has_twin(path) or not path.is_file() or f".{EDITION}." in name:
        return link
    name = name and name.removesuffix(path.name) + twin_of(path).name
    return f"{name}#{_anchors(path).get(anchor.lower(), anchor)}" if anchor else name


def _chinese(text: str, path: Path) -> str:
    catalogue = compiled(catalogue_of(path))
    if (chinese := catalogue.pgettext(CELL, text)) == text:
        chinese = markdown.FENCE.sub(lambda f: with_comments(f[0], f[2] not in ("c++", "cpp"), catalogue.comment), text)
    links = set(markdown.links(chinese))
    return markdown.LINK.sub(lambda link: _redirected(link[0], path) if link[0] in links else link[0], chinese)


def _with_way_back(first: str, path: Path) -> str:
    title, _, rest = first.partition("\n\n")
    return f"{title}\n\n{_BACK.format(name=path.name)}\n\n{rest}".rstrip()


def twin_page(path: Path) -> str:
    return _with_way_back("\n\n".join(_chinese(block, path) for block in _prose_of(path)), path) + "\n"


def twin_notebook(path: Path) -> dict[str, Any]:
    """It still has the English outputs."""
    notebook = parse_notebook(path.read_bytes())
    for cell in notebook["cells"]:
        source = source_of(cell)
        if cell["cell_type"] == "markdown":
            cell["source"] = _chinese(markdown.OTHER_LANGUAGE.sub("", source), path)
        else:
            cell["source"] = with_comments(source, is_python_cell(source), compiled(catalogue_of(path)).comment)
    notebook["cells"][0]["source"] = _with_way_back(notebook["cells"][0]["source"], path)
    first_code = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    first_code["source"] = _MARK_LINE + first_code["source"]
    return notebook


def basis(english: Path) -> str:
    """A hash of what a twin's outputs come from: the English code and outputs, and the catalogue without its prose."""
    stamped = stamp(parse_notebook(english.read_bytes()))
    words = sorted(str(entry) for entry in read_translations(catalogue_of(english)).items() if entry[0][0] != CELL)
    return digest([stamped["code"], stamped["outputs"], *words])
