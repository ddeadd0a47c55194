from pathlib import Path

import pytest


@pytest.fixture
def files():
    """Made-up traces. In `run`, gemm takes 0-6 us, scale 1-2, 4-7 and 9-12, and a copy 11-13."""
    return Path(__file__).with_name("files")
