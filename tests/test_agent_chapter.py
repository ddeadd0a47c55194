import runpy
from pathlib import Path

import pytest

from gpulab.agent.log import read_log
from gpulab.files import read_text
from gpulab.hip.cache import digest
from gpulab.hip.sources import content_hash

CHAPTER = Path(__file__).parent.parent / "part4-triton/19-optimization-agent"
SEARCHES = runpy.run_path(str(CHAPTER / "record.py"))["SEARCHES"]


@pytest.mark.parametrize("exercise", SEARCHES)
def test_a_recorded_search_is_of_todays_kernels(exercise):
    (start, rung), log = SEARCHES[exercise], read_log(CHAPTER / "recorded" / f"{exercise}.json")
    assert log.setup["start"] == digest([read_text(start)])
    assert all(log.versions[name] == content_hash(rung) for name in log.rivals)
