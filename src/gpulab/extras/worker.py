"""Runs in a tool's environment: calls a script's `job` with request.json's arguments, and writes result.json."""

import json
import platform
import runpy
import sys
from importlib.metadata import version
from pathlib import Path

from gpulab.extras import Skipped


def main() -> None:
    request = json.loads(Path("request.json").read_text())
    sys.path[:0] = request["folders"]
    try:
        data = runpy.run_path(request["script"])["job"](**request["arguments"])
    except Skipped as reason:
        Path("result.json").write_text(json.dumps({"skipped": str(reason)}))
        return
    versions = {"python": platform.python_version(), **{name: version(name) for name in (request["tool"], "torch")}}
    Path("result.json").write_text(json.dumps({"data": data, "versions": versions}))


if __name__ == "__main__":
    main()
