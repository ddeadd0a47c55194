"""What the machine already has: a ROCm torch, a ROCm, or Hygon's DTK."""

from __future__ import annotations

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.machine.gpu import system_path
from gpulab.machine.setup.tools import output_of, say

_PROBE = """
import importlib.util, json, os, site, sys
if importlib.util.find_spec("torch"):
    import torch
    if torch.version.hip:
        try:
            works = (torch.ones(8, 8, device="cuda") @ torch.ones(8, 8, device="cuda")).sum().item() == 512
        except Exception:
            works = False
        sites = [path for path in sys.path if path in [*site.getsitepackages(), site.getusersitepackages()]]
        numpy = getattr(sys.modules.get("numpy"), "__version__", "")
        print("\\n" + json.dumps([sys.executable, sys.version_info[:2], torch.__version__, works, sites, numpy]))
"""


@dataclass(frozen=True)
class HostTorch:
    python: str
    python_version: list[int]
    version: str
    works: bool
    sites: list[str]  # its interpreter's package folders
    numpy: str


def dtk_variables() -> dict[str, str] | None:
    """What DTK's env.sh sets. It reads unset variables, so it is sourced in a shell of its own."""
    script = system_path("opt/dtk/env.sh")
    if not script.exists():
        return None
    env = {name: value for name, value in os.environ.items() if name not in ("SHELLOPTS", "BASHOPTS")}
    before, after = (
        output_of(["bash", "-c", f"{command} >/dev/null; env -0", "bash", str(script)], env)
        for command in (":", 'source "$1"')
    )
    if not before or not after:
        raise GpulabError(f"{script} ends the shell that sources it. Try `bash {script}` to see why.")
    changed = (entry.partition("=") for entry in set(after.split("\0")) - set(before.split("\0")))
    return {
        name: value for name, _, value in sorted(changed) if name.isidentifier() and name not in ("_", "PWD", "OLDPWD")
    }


def find_torch(env: dict[str, str], own_folder: Path) -> HostTorch | None:
    """The first ROCm torch that computes on the GPU, or failing that the first that merely imports."""
    folders = [*env.get("PATH", "").split(":"), *(str(system_path(f"opt/{name}/bin")) for name in ("venv", "conda"))]
    found, tried = [], set()
    for python in (Path(folder, "python3") for folder in folders if folder):
        # A venv's python is a link to its base's, so it is the folder that tells interpreters apart.
        home = python.parent.resolve()
        if home in tried or own_folder in home.parents or not os.access(python, os.X_OK):
            continue
        tried.add(home)
        lines = (output_of([str(python), "-c", _PROBE], env) or "").splitlines()
        if lines and lines[-1].startswith('["'):
            found.append(HostTorch(*json.loads(lines[-1])))
            if found[-1].works and found[-1].python_version >= [3, 11]:
                return found[-1]
    return found[0] if found else None


def wheel_root(python: str, env: dict[str, str]) -> str | None:
    """The root of a ROCm that came as wheels with `devel`, which the first call unpacks."""
    rocm_sdk = Path(python).with_name("rocm-sdk")
    if not rocm_sdk.exists() or output_of([str(rocm_sdk), "init"], env) is None:
        return None
    return (output_of([str(rocm_sdk), "path", "--root"], env) or "").rsplit("\n", 1)[-1] or None


def rocm_root(torch: HostTorch | None, env: dict[str, str]) -> str | None:
    """The ROCm that belongs to this torch: its own wheels before the system's."""
    if torch and (root := wheel_root(torch.python, env)):
        return root
    hipcc = shutil.which("hipcc", path=env.get("PATH"))
    roots = [Path(site, "_rocm_sdk_core") for site in (torch.sites if torch else [])]
    roots += [Path(env["ROCM_PATH"])] if env.get("ROCM_PATH") else []
    roots += [
        system_path("opt/rocm"),
        system_path("opt/dtk"),
        *([Path(hipcc).resolve().parent.parent] if hipcc else []),
    ]
    found = next((str(root) for root in roots if (root / "bin/hipcc").exists()), None)
    if not found:
        say("This machine has no hipcc. Install ROCm's compiler, or set GPULAB_ROCM=wheels and run this again.")
    return found
