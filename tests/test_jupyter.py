"""`jupyter lab`, as the course configures it."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest


@pytest.mark.skipif(not Path(sys.prefix, "etc/jupyter/jupyter_lab_config.py").exists(), reason="needs `uv sync`")
def test_it_opens_the_start_page_on_loopback_and_keeps_its_token(root, tmp_path):
    folders = dict.fromkeys(["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(tmp_path))
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--port=0"]
    with subprocess.Popen(command, cwd=root / "part0-intro", env={**os.environ, **folders}) as lab:
        try:
            deadline = time.monotonic() + 120
            while not (pages := list(tmp_path.glob("jpserver-*-open.html"))):
                assert lab.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            server = json.loads(next(tmp_path.glob("jpserver-*.json")).read_text())
            assert (server["hostname"], server["root_dir"]) == ("127.0.0.1", str(root))

            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            with pytest.raises(urllib.error.HTTPError, match="403"):
                fetch(f"{server['url']}api/contents")
            assert (
                "gpulab" in json.load(fetch(f"{server['url']}api/kernelspecs?token={server['token']}"))["kernelspecs"]
            )
            assert "/lab/tree/start.ipynb" in pages[0].read_text()
        finally:
            lab.terminate()
