"""The website, built once and served from a sub-path on loopback. GPULAB_WEBSITE names one that is already built."""

import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browser.conftest import page  # noqa: F401
from filelock import FileLock

WEBSITE = Path(__file__).parents[2] / "website"


@pytest.fixture(scope="session")
def builder():
    if not WEBSITE.is_dir():
        pytest.skip("needs the folder website/, which a git clone has")
    return WEBSITE


@pytest.fixture(scope="session")
def site(builder, tmp_path_factory):
    if built := os.environ.get("GPULAB_WEBSITE"):
        return Path(built).resolve()
    pytest.importorskip("sphinx", reason="needs Sphinx, which `uv sync --all-groups` installs")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "website"  # all workers share it
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            subprocess.run([sys.executable, builder / "build.py", folder], check=True)
    return folder


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def address(site, tmp_path_factory):
    top = tmp_path_factory.mktemp("host")
    (top / "gpu-lab").symlink_to(site)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=top)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/gpu-lab/"
        server.shutdown()


@pytest.fixture
def visit(page, address):  # noqa: F811
    """Opens a page. The test fails if a script fails, a file is missing, or anything outside the site is asked for."""
    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    page.set_default_timeout(30_000)
    page.route(lambda url: url.startswith("http") and not url.startswith(address), refuse)
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.on("response", lambda response: response.status >= 400 and faults.append(f"{response.url} is missing"))

    def open_page(path):
        page.goto(address + path)
        return page

    yield open_page
    assert not faults
