"""Install a heavy tool into an environment of its own, under .gpulab/. It borrows this environment's torch.

`uv run scripts/install_extra.py TOOL`, where TOOL is llamafactory or tilelang. See docs/extras.md.
"""

import argparse
import sys
from importlib.metadata import version

from gpulab.errors import GpulabError
from gpulab.extras import environments

PROOFS = {"llamafactory": "llamafactory.train.tuner", "tilelang": "tilelang"}  # what must import afterwards
LAST_TORCHAUDIO = "2.11.1"  # serves every torch from 2.11 on


def add_torchaudio(tool: str) -> None:
    """LLaMA-Factory imports torchaudio even to train on text, and a torchaudio is built for one kind of torch."""
    if environments.imports(tool, "torchaudio"):  # the lender's own
        return
    major, minor = map(int, version("torch").split(".")[:2])
    wanted = LAST_TORCHAUDIO if (major, minor) >= (2, 11) else f"{major}.{minor}.*"
    if not environments.uv_install(tool, ["--quiet", f"torchaudio=={wanted}"]):
        raise GpulabError(f"uv could not install torchaudio {wanted}, for the reason above.")
    if not environments.imports(tool, "torchaudio"):
        # This build is for CUDA. Without its compiled part torchaudio still imports, and text needs no more.
        print("torchaudio's compiled part does not fit this torch, so it is left out. Training on text is unaffected.")
        for library in environments.python_of(tool).parents[1].glob("lib/*/site-packages/torchaudio/lib/*.so"):
            library.unlink()


def install(tool: str) -> None:
    if environments.problem(tool):
        environments.create(tool)
        if tool == "llamafactory":
            add_torchaudio(tool)
        if not environments.imports(tool, PROOFS[tool]):
            proof = f'{environments.python_of(tool)} -c "import {PROOFS[tool]}"'
            raise GpulabError(f"{tool} was installed, but does not import. To see why, run: {proof}")
        environments.mark_ready(tool)
    print(f"{tool} is ready. Run the notebook's cells again; the kernel needs no restart.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=PROOFS)
    try:
        install(parser.parse_args().tool)
    except GpulabError as error:
        sys.exit(str(error))
