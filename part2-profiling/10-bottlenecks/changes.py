"""Shows what one version of the pipeline changes in the last."""

import difflib
import inspect

from pipeline import VERSIONS

from gpulab.notebook.text import show


def show_change(name):
    names = list(VERSIONS)
    old, new = (inspect.getmodule(VERSIONS[each]) for each in (names[names.index(name) - 1], name))
    bodies = [inspect.getsource(module).partition("def level")[2] for module in (old, new)]
    lines = list(difflib.unified_diff(*(f"def level{body}".splitlines() for body in bodies), n=2, lineterm=""))
    text = "\n".join(" ..." if line.startswith("@@") else line for line in lines[3:])
    show(markdown=f"`{inspect.getmodulename(new.__file__)}.py`\n\n```diff\n{text}\n```", plain=text)
