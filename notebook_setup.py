"""Run by the first cell of every notebook: checks that the kernel has the course, and adds its magics.

It uses the standard library only, so that in the wrong environment it can still say what to do.
"""

import importlib.util
import shlex
from pathlib import Path

from IPython import get_ipython


class WrongEnvironment(Exception):
    def _render_traceback_(self):
        return str(self).splitlines()


if importlib.util.find_spec("gpulab") is None:
    course = shlex.quote(str(Path(__file__).resolve().parent))
    raise WrongEnvironment(
        f"This notebook is not running in the course's environment. In a terminal, run:\n\n"
        f"    cd {course} && uv run jupyter lab\n"
    )
get_ipython().extension_manager.load_extension("gpulab")
