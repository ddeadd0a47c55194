"""A notebook's pictures as files beside its page, and the HTML that shows them or steps through them."""

import hashlib
import io
import json
import math
from html import escape
from pathlib import Path

from PIL import Image
from words import say

from gpulab.notebook import frames


def _saved(png: bytes, folder: Path) -> str:
    path = folder / "pictures" / f"{hashlib.sha256(png).hexdigest()[:16]}.png"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(png)
    return path.relative_to(folder).as_posix()


def still_html(png: bytes, description: str, folder: Path) -> str:
    """The link lets a phone show it at full size."""
    address, (width, height) = _saved(png, folder), Image.open(io.BytesIO(png)).size
    image = f'<img src="{address}" alt="{escape(description)}" width="{width}" height="{height}" loading="lazy">'
    return f'<a class="picture" href="{address}">{image}</a>'


def stepper_html(stored: str, description: str, folder: Path) -> str:
    """static/stepper.js adds the controls."""
    picture = json.loads(stored)
    pngs, settings = frames.unpack(picture), picture["settings"]
    data = {
        "controls": picture["controls"],
        "first": picture["first"],
        "frames": [{"setting": each, "address": _saved(png, folder)} for each, png in zip(settings, pngs, strict=True)],
        "previous": say("previous"),
        "next": say("next"),
    }
    html = still_html(pngs[settings.index(picture["first"])], description, folder)
    if len(settings) < (count := math.prod(len(control["choices"]) for control in picture["controls"])):
        resets = say("one at a time") if len(picture["controls"]) > 1 else ""
        html += f'<p class="remark">{say("some frames", stored=len(settings), all=f"{count:,}")}{resets}</p>'
    return f'<div class="stepper" data-stepper="{escape(json.dumps(data))}">{html}</div>'
