"""Bring notebooks into the form in which they are committed: `uv run scripts/refresh_notebooks.py [NOTEBOOK...]`.

Each exercise's cell gets its text from starters/, and the Chinese twin gets its cells from the English notebook and the
catalogue. A notebook that is named is then run on the `cpu` target, and so is its twin; name the twin to run it alone.
With no argument every notebook is looked at, and only those whose code or outputs have changed are run.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import gpulab
from gpulab.course.chapters import load_course
from gpulab.course.ipynb import exercise_cells, stamp
from gpulab.editions.twins import BASIS, basis, twin_notebook
from gpulab.files import read_text
from gpulab.language.choice import EDITION, twin_of

METADATA = {
    "kernelspec": {"name": "gpulab", "display_name": "GPU Lab", "language": "python"},
    "language_info": {"name": "python"},
}


def run(notebook: nbformat.NotebookNode, folder: Path) -> None:
    client = NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": str(folder)}})
    client.coalesce_streams, client.record_timing = True, False
    client.execute()
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A stored widget has no kernel behind it. Without it, viewers show the still picture.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)


def store(notebook: nbformat.NotebookNode, path: Path, must_run: bool, **more: object) -> None:
    if must_run:
        print(f"Running {path.name}", flush=True)
        run(notebook, path.parent)
    # By its stamp, `gpulab backup` knows a notebook that a learner has changed.
    notebook.metadata = nbformat.from_dict({**METADATA, "gpulab": stamp(notebook), **more})
    nbformat.write(notebook, path)


def refresh(path: Path, always_run: bool) -> bool:
    """Returns whether it was run."""
    notebook = nbformat.read(path, as_version=4)
    before = notebook.metadata.get("gpulab", {})
    must_run = always_run or any(stamp(notebook)[part] != before.get(part) for part in ("code", "outputs"))
    for cell, exercise, _ in exercise_cells(notebook):  # an untouched starter is not checked, so no output changes
        cell["source"] = f"%%exercise {exercise}\n{read_text(gpulab.find_exercise(exercise).starter).rstrip()}"
    store(notebook, path, must_run)
    return must_run


def refresh_twin(english: Path, always_run: bool) -> None:
    notebook, path, made_from = nbformat.reads(json.dumps(twin_notebook(english)), 4), twin_of(english), basis(english)
    before = nbformat.read(path, as_version=4) if path.exists() else None
    must_run = always_run or not before or before.metadata.get(BASIS) != made_from
    if not must_run:
        code = ([cell for cell in each.cells if cell.cell_type == "code"] for each in (notebook, before))
        for cell, stored in zip(*code, strict=True):
            cell.outputs = stored.outputs
    store(notebook, path, must_run, **{BASIS: made_from})


def main() -> None:
    course, named = load_course(), [Path(name).absolute() for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as answers:
        os.environ.update(GPULAB_TARGET="cpu", GPULAB_ANSWERS=answers, GPULAB_LANG="en", GPULAB_STORE_FRAMES="1")
        paths = named or [course.root / "start.ipynb", *(chapter.notebook for chapter in course.chapters)]
        for path in paths:
            english = path.with_name(path.name.replace(f".{EDITION}.", "."))
            was_run = path == english and refresh(path, always_run=bool(named))
            refresh_twin(english, always_run=bool(named) or was_run)


if __name__ == "__main__":
    main()
