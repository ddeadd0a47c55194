"""A scratch git repository with no remote, and a way to type commands into it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from gpulab.language.translating import Verbatim
from gpulab.notebook import show

HERE = Path(__file__).resolve().parents[1]
# Your own git settings are left out, and the dates are fixed, so that everyone gets the same commits.
_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "You", "EMAIL": "you@example.com", "DATE": "2026-01-01T12:00:00Z"}.items()
}
_PROGRAMS = {"gpulab": [sys.executable, "-m", "gpulab"], "python": [sys.executable]}


class Repository:
    def __init__(self):
        if not shutil.which("git"):
            raise RuntimeError("The rehearsal needs git. Run `sudo apt install git`.")
        self._scratch = tempfile.TemporaryDirectory()
        self.path = Path(self._scratch.name, "filters")
        self.path.mkdir()
        shutil.copytree(HERE / "recorded/demo", self.path.parent / "traces")

    def copy_in(self, *names):
        for name in names:
            shutil.copy(HERE / "data" / name, self.path)

    def run(self, command):
        """Print the command and its output, and insist that it succeeds."""
        print(f"$ {command}")
        first, *rest = shlex.split(command.replace("\\\n", ""))
        words, env = [*_PROGRAMS.get(first, [first]), *rest], {**os.environ, **_GIT}
        done = subprocess.run(
            words, cwd=self.path, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        print(done.stdout, end="")
        assert done.returncode == 0, f"It exited with status {done.returncode}."

    def show_draft(self, name):
        """As a quotation, with its headings kept out of the lesson's outline. Returns the Markdown."""
        text = (self.path / name).read_text()
        quoted = re.sub(r"(?m)^", "> ", re.sub(r"(?m)^##? (.*)", r"**\1**", text.rstrip()))
        show(markdown=Verbatim(quoted), plain=Verbatim(text))  # a draft is English in both editions
        return text
