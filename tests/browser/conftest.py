"""A real JupyterLab on loopback, over a copy of the course, and the machine's Chromium to drive it."""

import os
import shutil
import signal
import socket
import subprocess
import time

import pytest

from gpulab.distribution import layout

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = ["--disable-background-networking", "--disable-quic", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def page():
    browser = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if not browser:
        pytest.skip(f"needs Chromium: none of {', '.join(_BROWSERS)} is on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="needs Playwright, which `uv sync` installs")
    with (
        api.sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=browser, args=_OFFLINE) as open,
    ):
        page = open.new_page(viewport={"width": 1300, "height": 1100})
        page.set_default_timeout(300_000)
        yield page


@pytest.fixture
def course(tmp_path, monkeypatch):
    """With no environment yet, a Jupyter configuration of its own, and answers where a learner has them."""
    layout.init(course := tmp_path / "workspace" / "课程 gpu-lab")
    for name in ("CONFIG", "DATA", "RUNTIME"):
        monkeypatch.setenv(f"JUPYTER_{name}_DIR", str(tmp_path / name.lower()))
    (tmp_path / "config").mkdir()
    (tmp_path / "config/jupyter_lab_config.json").write_text('{"LabApp": {"expose_app_in_browser": true}}')
    for name in ("GPULAB_ANSWERS", "UV_PROJECT", "UV_PROJECT_ENVIRONMENT", "UV_NO_SYNC", "VIRTUAL_ENV"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GPULAB_TARGET", "cpu")  # or activation would fetch ROCm on an AMD machine
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("JUPYTER_PORT", str(free.getsockname()[1]))
    yield course
    shutil.rmtree(course / ".venv", ignore_errors=True)  # gigabytes, and pytest keeps its last folders


@pytest.fixture
def start_lab(tmp_path):
    """Runs a command, and returns the address at which its JupyterLab asks for a browser."""
    started, asked = [], tmp_path / "asked"
    (recorder := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > "{asked}.tmp"; mv "{asked}.tmp" "{asked}"\n')
    recorder.chmod(0o755)

    def start(command, folder, **variables):
        env = {**os.environ, "BROWSER": str(recorder), **variables}
        started.append(lab := subprocess.Popen(command, cwd=folder, env=env, start_new_session=True))
        deadline = time.monotonic() + 900  # `uv run` installs first
        while not asked.exists():
            assert lab.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.2)
        return asked.read_text().strip()

    yield start
    for lab in started:
        if lab.poll() is None:
            os.killpg(lab.pid, signal.SIGTERM)
        lab.wait(60)
