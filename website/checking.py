"""The built website's faults: a link or an anchor that leads nowhere, and anything loaded from another host."""

import json
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

_IN_STYLES = re.compile(r"""(?:url\(|@import\s+(?=["']))\s*("[^"]*"|'[^']*'|[^)]*)""")


@dataclass
class _Addresses(HTMLParser):
    anchors: set[str] = field(default_factory=lambda: {""})
    links: set[str] = field(default_factory=set)
    loaded: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        super().__init__()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name == "id":
                self.anchors.add(value)
            elif value and name in ("href", "src", "action"):
                (self.links if tag == "a" else self.loaded).add(value)
            elif value and name == "data-stepper":
                self.loaded.update(frame["address"] for frame in json.loads(value)["frames"])


def _read(path: Path) -> _Addresses:
    found, text = _Addresses(), path.read_text(encoding="utf-8")
    if path.suffix == ".css":
        found.loaded.update(address.strip("\"'") for address in _IN_STYLES.findall(text))
    else:
        found.feed(text)
    return found


def faults_in(site: Path) -> list[str]:
    site = site.resolve()
    files = {path: _read(path) for pattern in ("*.html", "*.css") for path in site.rglob(pattern)}

    def fault(path: Path, address: str) -> str | None:
        parts = urlsplit(address)
        if parts.scheme or parts.netloc:
            return "is loaded from another host" if address in files[path].loaded and parts.scheme != "data" else None
        target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
        if parts.path.startswith("/") or not target.is_relative_to(site) or not target.is_file():
            return "is not in the website"
        if target in files and unquote(parts.fragment) not in files[target].anchors:
            return "names no heading of that page"
        return None

    return sorted(
        f"{path.relative_to(site)}: {unquote(address)} {problem}."
        for path, found in files.items()
        for address in found.links | found.loaded
        if (problem := fault(path, address))
    )
