import pytest

from gpulab.hip.isa import cross


@pytest.fixture(autouse=True)
def cross_compiler():
    if reason := cross.missing():
        pytest.skip(f"no AMD cross-compiler: {reason}")
