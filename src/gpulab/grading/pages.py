"""Fills the templates. In HTML everything is escaped, and the pages forbid scripts and outside resources."""

import re
from datetime import datetime
from functools import cache
from typing import Any

import jinja2

from gpulab.fences import fenced


def _markdown(text: Any) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&!])", r"\\\1", " ".join(str(text).split()))


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %z}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gpulab.grading"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"md": _markdown, "fenced": fenced, "when": _when, "g": lambda n: f"{round(n, 2):g}"}
    return environment


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(**context) + "\n"
