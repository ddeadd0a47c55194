"""Makes the course's environment if it is not up to date, and says which variables select it."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.machine.setup import existing, project
from gpulab.machine.setup.tools import find_uv, output_of, run_uv, say

_STAMP = "gpulab-ready.json"  # written last, inside the environment, so an interrupted install has none
_DTK_WITHOUT_TORCH = (
    "DTK without torch: none was found in a Python of 3.11 or later. "
    "`gpulab run` and `gpulab check` work; benchmarks, and cells that import torch, need an image with a newer Python"
)


@dataclass(frozen=True)
class Ready:
    key: str  # of everything that it was made from
    place: str
    uv: str
    summary: str
    rocm_root: str | None = None
    lent_python: str | None = None  # whose torch it uses
    needs: tuple[str, ...] = ()  # paths outside the environment that it depends on


def _key(course: Path, *choices: str) -> str:
    for_jupyter = sorted(filter(Path.is_file, (course / "jupyter").rglob("*.*")))
    inputs = [course / "pyproject.toml", *for_jupyter, Path(project.__file__)]
    return hashlib.sha256(repr([str(course), choices, [path.read_bytes() for path in inputs]]).encode()).hexdigest()


def _load(venv: Path, key: str) -> Ready | None:
    try:
        ready = Ready(**json.loads((venv / _STAMP).read_text()))
    except (OSError, ValueError, TypeError):
        return None
    paths = [f"{venv}/bin/python", f"{venv}/bin/gpulab", ready.uv, *ready.needs]
    return ready if ready.key == key and all(map(os.path.exists, paths)) else None


def _clear(venv: Path) -> None:
    """Forget the last set-up. Scripts hold their environment's path, so one that was moved is made again."""
    stamp = venv / _STAMP
    with suppress(OSError, ValueError, KeyError):
        if json.loads(stamp.read_text())["place"] != str(venv):
            shutil.rmtree(venv)
    for file in [stamp, *venv.glob(f"lib/*/site-packages/{project.LENDING_FILE}")]:
        file.unlink(missing_ok=True)


def _save(venv: Path, ready: Ready) -> Ready:
    (venv / _STAMP).write_text(json.dumps(asdict(ready)))
    return ready


def default_environment(course: Path, state: Path, env: dict[str, str]) -> Ready:
    venv, key = course / ".venv", _key(course)
    if ready := _load(venv, key):
        return ready
    uv = find_uv(state)
    _clear(venv)
    run_uv(uv, ["sync", "--inexact", "--project", str(course)], env)
    return _save(venv, Ready(key, str(venv), uv, "the default environment"))


def _python_for_wheels(uv: str, env: dict[str, str]) -> str:
    """AMD tests its wheels on 3.12, but a Python that is already here saves a download that may be out of reach."""
    find = [uv, "python", "find", "--system", "--no-project"]
    python = output_of([*find, "3.12"], env) or output_of([*find, ">=3.11,<3.14"], env)
    if not python:
        say("The course needs Python 3.11 or later. Fetching 3.12.")
        run_uv(uv, ["python", "install", "3.12"], env)
        python = output_of([*find, "3.12"], env)
    if not python:
        raise GpulabError("No Python 3.11 or later was found. Install one, as in `sudo apt install python3.12`.")
    return python


def rocm_environment(course: Path, state: Path, arch: str, is_dtk: bool, gpu_opens: bool, env: dict[str, str]) -> Ready:
    folder, source = state / "rocm", os.environ.get("GPULAB_ROCM", "")
    if source not in ("", "wheels"):
        raise GpulabError(
            f"GPULAB_ROCM is {source!r}. Set it to wheels, to ignore the machine's own ROCm, or unset it."
        )
    venv, key = folder / ".venv", _key(course, arch, source)
    if ready := _load(venv, key):
        return ready
    uv = find_uv(state)
    folder.mkdir(exist_ok=True)
    _clear(venv)

    say("Looking for a ROCm PyTorch on this machine.")
    torch = None if source else existing.find_torch(env, course)
    # While the GPU cannot be opened no torch can prove itself, and a download would not help.
    if torch and (torch.python_version < [3, 11] or (gpu_opens and not torch.works and not is_dtk)):
        version = ".".join(map(str, torch.python_version))
        fault = f"is in Python {version}, and the course needs 3.11" if torch.works else "cannot compute on this GPU"
        say(f"torch {torch.version} of {torch.python} {fault}, so it is not used.")
        torch = None

    if torch or is_dtk:
        python = torch.python if torch else _python_for_wheels(uv, env)
        project.install_beside(torch, python, uv, folder, course, env)
        root = existing.rocm_root(torch, env)
        summary = f"torch {torch.version} from {torch.python}" if torch else _DTK_WITHOUT_TORCH
        needs = (*(torch.sites if torch else ()), *([root] if root else []))
        return _save(venv, Ready(key, str(venv), uv, summary, root, torch.python if torch else None, needs))

    say(f"Installing ROCm {project.ROCM_VERSION} and torch for {arch}. This downloads several GB, once.")
    project.install_wheels(arch, _python_for_wheels(uv, env), uv, folder, course, env)
    say("Unpacking ROCm's compiler.")
    root = existing.wheel_root(str(venv / "bin/python"), env)
    if not root:
        raise GpulabError(f"`{venv}/bin/rocm-sdk init` failed. Run it to see why: is the disk full?")
    return _save(venv, Ready(key, str(venv), uv, f"ROCm {project.ROCM_VERSION} from AMD's wheels", root, None, (root,)))
