"""A notebook's cells and stored outputs as Markdown. Nothing is run."""

import base64
import re
from html import escape
from pathlib import Path
from typing import Any

from blocks import fenced, folded, raw
from pictures import stepper_html, still_html
from words import say

import gpulab
from gpulab.course.ipynb import exercise_cells, parse_notebook, source_of
from gpulab.exercises.spec import Exercise
from gpulab.files import read_bytes, read_text
from gpulab.language.translating import translated, translated_source
from gpulab.notebook import frames
from gpulab.notebook.controls import inline_html

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def _exercise(cell: Any, exercise: Exercise) -> list[str]:
    """The stored verdict only says "not attempted", so the hints and the solution take its place."""
    is_python = exercise.language != "hip"
    blocks = [fenced("ipython3" if is_python else "hip", source_of(cell))]
    for number, hint in enumerate(exercise.hints, 1):
        text = raw(f"<p>{inline_html(translated(hint, exercise.folder))}</p>")
        blocks.append(folded(say("hint", number=number, count=len(exercise.hints)), text, "hint"))
    solution = translated_source(read_text(exercise.solution), is_python, exercise.folder)
    return [*blocks, folded(say("solution"), fenced("python" if is_python else "hip", solution), "solution")]


def _output(output: Any, folder: Path) -> str:
    data = {kind: "".join(content) for kind, content in output.get("data", {}).items()}
    plain = data.get("text/plain") or "".join(output.get("text", "")) or "\n".join(output.get("traceback", ""))
    if "image/png" in data:
        description = plain.removeprefix("<picture: ").removesuffix(">")
        if stored := output["metadata"].get(frames.KEY):
            return raw(stepper_html(stored, description, folder))
        return raw(still_html(base64.b64decode(data["image/png"]), description, folder))
    if "text/html" in data:
        return raw(f'<div class="output">{data["text/html"]}</div>')
    if "text/markdown" in data:
        return data["text/markdown"]
    # As character references, line breaks pass through Markdown and Sphinx with every space around them.
    return raw(f'<pre class="output">{escape(_COLOUR_CODE.sub("", plain).rstrip()).replace(chr(10), "&#10;")}</pre>')


def notebook_markdown(path: Path, folder: Path) -> str:
    """Its pictures are saved under `folder`, where its page will lie."""
    notebook = parse_notebook(read_bytes(path))
    exercises = {cell["id"]: gpulab.find_exercise(name) for cell, name, _ in exercise_cells(notebook)}
    blocks = []
    for cell in notebook["cells"]:
        source = source_of(cell)
        if cell["cell_type"] == "markdown":
            blocks.append(source)
        elif cell["id"] in exercises:
            blocks += _exercise(cell, exercises[cell["id"]])
        elif source.strip():
            blocks.append(fenced("hip" if source.startswith("%%hip") else "ipython3", source))
            blocks += [_output(output, folder) for output in cell.get("outputs", [])]
    return "\n\n".join(blocks) + "\n"
