"""Run by the first cell of every notebook: checks that the kernel has the course, and adds its magics.

It uses the standard library only, so that in the wrong environment it can still say what to do.
"""

import importlib.util
import os
import shlex
import shutil
from pathlib import Path

from IPython import get_ipython


class WrongEnvironment(Exception):
    def _render_traceback_(self):
        return str(self).splitlines()


course = Path(__file__).resolve().parent


def problem():
    if importlib.util.find_spec("gpulab") is None:
        return "This notebook is not running in the course's environment."
    from gpulab.doctor.environment import torch_build
    from gpulab.machine.detection import target_name

    activated = os.environ.get("GPULAB_ENVIRONMENT") == str(course / ".gpulab/rocm/.venv")
    if target_name() == "amd" and not activated and not (torch_build().get("hip") and shutil.which("hipcc")):
        return "This machine has an AMD GPU, and this notebook is not running in the environment for it."


if reason := problem():
    raise WrongEnvironment(
        f"{reason} In a terminal (File > New > Terminal), run:\n\n"
        f"    source {shlex.quote(str(course / 'activate-rocm.sh'))}\n\n"
        'Then reload this page, and choose Kernel > Change Kernel > "GPU Lab". If that does not help, stop this\n'
        "JupyterLab and run `jupyter lab` in that terminal."
    )
get_ipython().extension_manager.load_extension("gpulab")
