"""Records the three versions of the blur into recorded/. Run it on a GPU: `uv run record.py`."""

import json
import shutil
from pathlib import Path

import gpulab
from gpulab.hip.cache import digest

HERE = Path(__file__).parent
SIDE = 4096


def sources_digest():
    return digest(path.read_bytes() for path in sorted(HERE.glob("kernels/blur*")))


if __name__ == "__main__":
    if not gpulab.target().gpu:
        raise SystemExit("Recording needs a GPU.")
    for source in sorted(HERE.glob("kernels/blur_*.hip")):
        folder = HERE / "recorded" / source.stem
        shutil.rmtree(folder, ignore_errors=True)
        gpulab.profile([source, str(SIDE)])  # the first run wakes the card up
        recording = gpulab.profile([source, str(SIDE)], output=folder)
        print(source.name, recording.stdout, recording, sep="\n")
    (HERE / "recorded/sources.json").write_text(json.dumps({"format": 1, "digest": sources_digest()}) + "\n")
