"""Records the demo before and after the fix into recorded/. Run it on a GPU: `uv run record.py`."""

import json
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fix

import gpulab
from gpulab.hip.cache import digest

HERE = Path(__file__).parent
ARGUMENTS = [str(2**20), "200"]


def sources_digest():
    return digest([(HERE / "project/filters.h").read_bytes(), (HERE / "project/demo.hip").read_bytes(), fix.GUARDED])


def record(scratch):
    demos = {name: shutil.copytree(HERE / "project", scratch / name) / "demo.hip" for name in ("before", "after")}
    fix.replace_tile(scratch / "after/filters.h")
    with ThreadPoolExecutor() as pool:  # builds them, and wakes the card up
        list(pool.map(lambda demo: gpulab.profile([demo, *ARGUMENTS]), demos.values()))
    for name, demo in demos.items():
        shutil.rmtree(HERE / "recorded" / name, ignore_errors=True)
        recording = gpulab.profile([demo, *ARGUMENTS], output=HERE / "recorded" / name)
        print(name, recording.stdout, recording, sep="\n")
        assert recording.exit_code == 0
    (HERE / "recorded/sources.json").write_text(json.dumps({"format": 1, "digest": sources_digest()}) + "\n")


if __name__ == "__main__":
    if not gpulab.target().gpu:
        raise SystemExit("Recording needs a GPU.")
    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder))
