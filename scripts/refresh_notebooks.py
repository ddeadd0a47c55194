"""Run notebooks on the `cpu` target and store their outputs, as they are committed.

`uv run scripts/refresh_notebooks.py [NOTEBOOK...]`; with no argument, the start page and every chapter.
"""

import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from gpulab.course import load_course
from gpulab.notebooks import stamp

METADATA = {
    "kernelspec": {"name": "gpulab", "display_name": "GPU Lab", "language": "python"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": str(path.parent)}}
    client = NotebookClient(notebook, kernel_name="python3", resources=resources, record_timing=False)
    client.coalesce_streams = True
    client.execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A stored widget has no kernel behind it. Without it, viewers show the still picture.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    notebook.metadata["gpulab"] = stamp(notebook)  # by which `gpulab backup` knows a notebook that was changed
    nbformat.write(notebook, path)


def main() -> None:
    course = load_course()
    everything = [course.root / "start.ipynb", *(chapter.notebook for chapter in course.chapters)]
    with tempfile.TemporaryDirectory() as answers:
        os.environ.update(GPULAB_TARGET="cpu", GPULAB_ANSWERS=answers)
        for path in [Path(name) for name in sys.argv[1:]] or everything:
            print(path.name, flush=True)
            refresh(path)


if __name__ == "__main__":
    main()
