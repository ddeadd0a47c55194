"""On AMD, rocprofv3 does the recording."""

import os
import shutil
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.machine.gpu import system_path
from gpulab.machine.targets import Target
from gpulab.traces.loading import trace
from gpulab.traces.recording import Recording

FLAGS = ("--kernel-trace", "--memory-copy-trace", "--hip-trace", "--stats", "--output-format", "csv")


def prepare(program: list[str], where: Target, folder: Path) -> tuple[list[str], dict[str, str]]:
    homes = [os.environ.get("PATH", ""), os.path.expandvars("$ROCM_PATH/bin"), str(system_path("opt/rocm/bin"))]
    if not (tool := shutil.which("rocprofv3", path=os.pathsep.join(homes))):
        raise GpulabError(
            "rocprofv3 was not found. Run `source ./activate-rocm.sh` in the course's folder. Where there is only the "
            "legacy profiler, as on a Hygon machine, run `rocprof --stats CMD` and then `gpulab trace results.csv`."
        )
    # With no -o each process gets files of its own, so that a program's children do not overwrite its trace.
    return [tool, *FLAGS, "-d", str(folder), "--", *program], {}


def collect(folder: Path, where: Target) -> Recording | None:
    """The files decide, and not the exit status, which can be other than 0 after a complete trace."""
    return trace(folder) if any(folder.rglob("*kernel_trace.csv")) else None
