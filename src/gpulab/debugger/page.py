"""A recording, and the one piece of HTML that holds it with the code that replays it."""

import base64
import gzip
import linecache
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import msgspec

from gpulab.debugger.plans import Take
from gpulab.files import read_text, write_whole
from gpulab.language import catalogues
from gpulab.language.choice import EDITION, is_chinese
from gpulab.language.translating import label, translated, translated_source

MIME_TYPE = "application/vnd.gpulab.debugger.v1+json"  # the course's JupyterLab extension shows it, trusted or not
_MODULES = ("numbers", "replay", "elements", "pictures", "tables", "style", "debugger")
_WITHOUT_SCRIPTS = "The debugger appears here in JupyterLab, or on any page that may run its script."


@cache
def _script() -> str:
    """The modules as one, since a page with no server cannot import them."""
    texts = ((Path(__file__).with_name("web") / f"{name}.js").read_text() for name in _MODULES)
    return re.sub(r"(?m)^import .*\n|^export |^ +|^ *//.*\n", "", "".join(texts))


@dataclass(frozen=True)
class Recording:
    """It shows itself in a notebook."""

    title: str
    symptom: str  # what the debugger opens at, if anything is wrong
    data: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return f"<debugger: {self.title}>\n{self.symptom}".strip()

    def html(self) -> str:
        packed = base64.b64encode(gzip.compress(msgspec.json.encode(self.data), 3, mtime=0)).decode()
        still = f"<p><b>{escape(self.title)}</b> {escape(self.symptom)}</p><p>{translated(_WITHOUT_SCRIPTS)}</p>"
        script = f"<script>(() => {{\n{_script()}}})()</script>"
        return f'<gpulab-debugger data-recording="{packed}">{still}</gpulab-debugger>{script}'

    def save(self, file: str | Path) -> None:
        """As a page that needs no server and no other file."""
        head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        head += f"<title>{escape(self.title)}</title>"
        style = "<style>html { color-scheme: light dark } body { max-width: 1240px; margin: 8px auto }</style>"
        focus = '<script>document.querySelector("gpulab-debugger").focus()</script>'
        start = f'<!doctype html><html lang="{EDITION if is_chinese() else "en"}">'
        write_whole(Path(file).expanduser(), f"{start}{head}{style}{self.html()}{focus}</html>\n")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {MIME_TYPE: {}, "text/html": self.html(), "text/plain": str(self)}


def recording(title: str, takes: Sequence[Take], remarks: Sequence[str], thread: int = 0, lanes: int = 0) -> Recording:
    """It opens at the first symptom, or else at `thread` in the first view that has that many `lanes`."""
    files: dict[str, int] = {}
    views = []
    for take in takes:
        for place in take.view["places"].values():
            if line := place["line"]:
                place["line"] = files.setdefault(line[0], len(files)), line[1]
        symptom = msgspec.to_builtins(take.symptom)
        for name in ("at", "other") if symptom else ():
            if spot := symptom[name]:
                symptom[name] = {"block": spot[0], "thread": spot[1], "step": spot[2], "line": spot[3] and spot[3][1]}
        symptom = symptom and {**symptom, "text": translated(symptom["text"])}
        views.append({**take.view, "symptom": symptom, "device": label(take.view["device"])})
    views = [view for view in views if view["steps"]]
    start = min(views, key=lambda view: (not view["symptom"], view["kind"] == "machine", view.get("lanes") != lanes))
    sources = [
        {"name": Path(file).name, "text": translated_source(_text(file), file.endswith(".py"))} for file in files
    ]
    title, remarks = translated(title), [translated(remark) for remark in remarks if remark]
    data: dict[str, Any] = {"title": title, "remarks": remarks, "sources": sources, "views": views}
    data["words"] = catalogues.compiled(catalogues.WEB).messages() if is_chinese() else {}
    symptom = start["symptom"]["text"] if start["symptom"] else ""
    return Recording(title, symptom, data | {"start": views.index(start), "thread": thread})


def _text(file: str) -> str:
    """A notebook's cell is no file, but Python remembers its lines."""
    return read_text(Path(file)) if Path(file).is_file() else "".join(linecache.getlines(file))
