"""Finds a sandbox that works here, by trying it."""

import os
import sys
import tempfile
from pathlib import Path

from gpulab.errors import GpulabError, unknown
from gpulab.machine.process import confined, run_child
from gpulab.machine.sandbox.policy import KINDS, Sandbox

_PROBE = "import sys\ntry: open(sys.argv[1])\nexcept OSError: open('out', 'w').close(); print('confined')"


def trouble_with(kind: str) -> str | None:
    """Why this kind cannot confine a child here. It must run one, and keep a file from it."""
    with tempfile.TemporaryDirectory() as name:
        work, scratch, secret = Path(name, "work"), Path(name, "scratch"), Path(name, "secret")
        work.mkdir()
        scratch.mkdir()
        secret.touch()
        try:
            with confined(Sandbox(kind, work)):
                finished = run_child([sys.executable, "-c", _PROBE, secret], scratch=scratch, seconds=20)
        except GpulabError as error:
            return str(error)
    if finished.stdout == "confined\n":
        return None
    return (finished.stderr.strip().splitlines() or ["it did not hide a file"])[-1]


def working_kind() -> str:
    """The first of KINDS that works, or the one that GPULAB_SANDBOX names."""
    asked = os.environ.get("GPULAB_SANDBOX")
    if asked and asked not in KINDS:
        raise unknown("sandbox (GPULAB_SANDBOX)", asked, KINDS)
    troubles = []
    for kind in [asked] if asked else KINDS:
        if not (trouble := trouble_with(kind)):
            return kind
        troubles.append(f"  {kind}: {trouble}")
    advice = (
        "Install bubblewrap (`sudo apt install bubblewrap`), or use Linux 5.13 or later with Landlock. "
        "On a machine that holds nothing of value, --no-sandbox runs the code with all your rights."
    )
    raise GpulabError("\n".join(["This would run other people's code, and no sandbox works here.", *troubles, advice]))
