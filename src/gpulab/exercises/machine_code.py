"""`gpulab.isa` for either language. It lives here because a Triton file's launches come from the course."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gpulab.course import course_root
from gpulab.errors import GpulabError
from gpulab.hip.isa import compile as hip
from gpulab.hip.isa.listing import MachineCode
from gpulab.machine.architectures import architecture
from gpulab.tritonkit.code import Compiled, assemble
from gpulab.tritonkit.helper import run_job
from gpulab.tritonkit.sources import with_imports

SECONDS = 900


def isa(
    file: str | Path,
    arch: str | None = None,
    *,
    kernel: str | None = None,
    flags: Sequence[str] = (),
    compiler: str | None = None,
) -> MachineCode:
    """The AMD machine code of a .hip or Triton .py file's kernels, or of those called `kernel`. It needs no GPU.

    `arch` defaults to this machine's AMD GPU, or else to the emulator's. `flags` and `compiler` are for HIP.
    """
    if Path(file).suffix != ".py":
        return hip.isa(file, arch, kernel=kernel, flags=flags, compiler=compiler)
    if flags or compiler:
        raise GpulabError("Flags and the choice of compiler are for HIP. Triton takes its options from the launch.")
    code = _triton_code(Path(file).expanduser().resolve(), architecture(arch or hip.own_arch()).name)
    return code if kernel is None else replace(code, kernels=code.matching(kernel))


def _triton_code(source: Path, arch: str) -> MachineCode:
    files, root = with_imports(source), course_root()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "plan.json").write_text(json.dumps({"source": str(source), "arch": arch}))
        env = {"GPULAB_COURSE": str(root), "GPULAB_TARGET": "cpu"}
        finished = run_job("gpulab.exercises.triton_examples", folder, SECONDS, env, reads=[root, *files])
        if not (folder / "result.json").exists():
            ending = f"ran over {SECONDS} s" if finished.exceeded == "time" else finished.ending
            raise GpulabError(f"Compiling {source.name} {ending}.\n{finished.stderr.strip()[-2000:]}")
        result = json.loads((folder / "result.json").read_text())
    if "error" in result:
        raise GpulabError(result["error"])
    return assemble([Compiled(**kernel) for kernel in result["kernels"]], source, files, arch, result["version"])
