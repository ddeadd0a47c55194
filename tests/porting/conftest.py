import pytest

import gpulab
from gpulab.porting.renaming import HIPIFIERS, choose_hipifier


@pytest.fixture(params=HIPIFIERS)
def hipifier(request):
    try:
        return choose_hipifier(request.param)
    except gpulab.GpulabError:
        pytest.skip(f"needs {request.param}")
