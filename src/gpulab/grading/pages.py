"""Fills the templates. In HTML everything is escaped, and the pages forbid scripts and outside resources."""

import gettext
import re
from datetime import datetime
from functools import cache
from typing import Any

import jinja2

from gpulab.fences import fenced
from gpulab.language import catalogues
from gpulab.language.choice import EDITION, is_chinese
from gpulab.language.translating import label, translated


def _markdown(text: Any) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&!])", r"\\\1", " ".join(str(text).split()))


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %z}"


@cache
def _environment(in_chinese: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gpulab.grading"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
    )
    words = catalogues.compiled(catalogues.PAGES) if in_chinese else gettext.NullTranslations()
    environment.install_gettext_translations(words, newstyle=True)  # type: ignore[attr-defined]
    environment.globals["language"] = EDITION if in_chinese else "en"
    environment.filters |= {"translated": translated, "label": label}  # for what the toolkit has put into words
    environment.filters |= {"md": _markdown, "fenced": fenced, "when": _when, "g": lambda n: f"{round(n, 2):g}"}
    return environment


def render(template: str, **context: Any) -> str:
    return _environment(is_chinese()).get_template(template).render(**context) + "\n"
