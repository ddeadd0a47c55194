"""Whether JupyterLab can show the lessons, and whether the learner's work will last."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from gpulab.doctor.check import Check, judged
from gpulab.machine.gpu import system_path
from gpulab.machine.setup.jupyter import WIDGET_EXTENSION, data_folder


def _running_servers() -> list[Path]:
    """The installation prefix of each of this user's Jupyter servers."""
    prefixes = []
    for file in Path(os.environ.get("JUPYTER_RUNTIME_DIR") or data_folder() / "runtime").glob("jpserver-*.json"):
        with suppress(OSError, ValueError, KeyError):
            arguments = os.fsdecode(Path(f"/proc/{json.loads(file.read_text())['pid']}/cmdline").read_bytes()).split(
                "\0"
            )
            if any("jupyter" in argument for argument in arguments):
                prefixes.append(Path(arguments[0]).parent.parent)
    return prefixes


def widgets() -> Check:
    everywhere = [data_folder(), system_path("usr/local/share/jupyter"), system_path("usr/share/jupyter")]
    everywhere += map(Path, filter(None, os.environ.get("JUPYTER_PATH", "").split(":")))
    lacking = [
        prefix
        for prefix in _running_servers() or [Path(sys.prefix)]
        if not any((folder / WIDGET_EXTENSION).exists() for folder in [prefix / "share/jupyter", *everywhere])
    ]
    problem = f"the JupyterLab in {lacking[0]} has no widget extension, so sliders will not show" if lacking else None
    fix = "Run `source ./activate-rocm.sh`, which adds it, and reload JupyterLab's page."
    return judged("JupyterLab widgets", problem, fix, "found")


def storage(course: Path) -> Check | None:
    """On Radeon Cloud, /workspace lasts only if it is a volume of its own. Elsewhere there is nothing to tell."""
    workspace = system_path("workspace")
    if not course.is_relative_to(workspace):
        return None
    try:
        lines = system_path("proc/self/mountinfo").read_text().splitlines()
    except OSError:
        return None
    inside = Path("/workspace") / course.relative_to(workspace)
    mounts = [line.split() for line in lines if inside.is_relative_to(line.split()[4])]
    if not mounts:
        return None
    mount = max(reversed(mounts), key=lambda fields: len(fields[4]))
    kind = mount[mount.index("-") + 1]
    temporary = kind in ("overlay", "tmpfs") or "empty-dir" in mount[3]
    fix = "Download answers/ and your notebooks before you stop the machine, or launch one with persistent storage."
    problem = "/workspace is temporary: it will be erased with this container" if temporary else None
    return judged("storage", problem, fix, f"/workspace is on a volume ({kind}) that is not the container's own")
