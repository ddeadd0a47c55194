import os
import runpy
from types import SimpleNamespace

import pytest


@pytest.fixture
def appendix(root, monkeypatch):
    """Runs a file of an appendix, as its notebook would import it."""

    def appendix(folder, name):
        monkeypatch.syspath_prepend(root / "appendix" / folder)
        return SimpleNamespace(**runpy.run_path(str(root / "appendix" / folder / f"{name}.py")))

    return appendix


@pytest.fixture
def real_tool():
    if os.environ.get("GPULAB_EXTRAS") != "required":
        pytest.skip("runs a heavy tool, when GPULAB_EXTRAS=required")
