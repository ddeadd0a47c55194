"""A Sphinx extension: formulas, diagrams and HIP are drawn during the build, so that a page needs no library."""

import base64
from html import escape
from importlib.resources import files
from typing import ClassVar

import mmdr
from docutils import nodes
from latex2mathml.converter import convert
from pygments.lexer import inherit
from pygments.lexers.c_like import CudaLexer
from pygments.token import Comment, Keyword, Name
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


class HipLexer(CudaLexer):  # type: ignore[misc]
    name = "HIP"
    tokens: ClassVar = {
        "root": [(r"\A%%.*\n", Comment.Preproc), inherit],
        "keywords": [
            (r"__(?:global|device|host|shared|constant|restrict|forceinline|launch_bounds)__\b", Keyword.Reserved),
            (r"(?:hip[A-Z]|__builtin_|__shfl|atomic[A-Z])\w*|__(?:ballot|any|all)\b", Name.Builtin),
            inherit,
        ],
    }


def _mathml(tex: str, display: str) -> str:
    return convert(tex, display=display).replace(r"\_", "_")  # which the converter leaves as it is inside \text


def inline_formula(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(_mathml(node.astext(), "inline"))
    raise nodes.SkipNode


def block_formula(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(f'<div class="formula">{_mathml(node.astext(), "block")}</div>')
    raise nodes.SkipNode


def draw_diagrams(_: Sphinx, tree: nodes.document) -> None:
    for block in list(tree.findall(nodes.literal_block)):
        if block.get("language") == "mermaid":
            svg = base64.b64encode(mmdr.render(block.astext()).svg().encode()).decode()
            image = f'<img src="data:image/svg+xml;base64,{svg}" alt="{escape(block.astext())}">'
            block.replace_self(nodes.raw("", f'<div class="picture diagram">{image}</div>', format="html"))


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (inline_formula, None), (block_formula, None))
    app.config.html_static_path.append(str(files("ziamath") / "fonts/STIXTwoMath-Regular.ttf"))
    app.connect("doctree-read", draw_diagrams)
    for language in ("hip", "c++", "cpp", "cuda"):
        app.add_lexer(language, HipLexer)
