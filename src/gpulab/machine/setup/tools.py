"""Talking to the user, and running uv, which is fetched if it is missing."""

from __future__ import annotations

import configparser
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from gpulab.errors import GpulabError


def say(text: str) -> None:
    """Standard output is for the shell's commands."""
    print(text, file=sys.stderr, flush=True)


def output_of(command: list[str], env: dict[str, str] | None = None) -> str | None:
    """None if the command fails."""
    try:
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=600)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else os.fsdecode(done.stdout).strip()


def _pip_settings() -> dict[str, str]:
    """Read as pip reads them: later files win, [install] over [global], and variables over files."""
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    files = [Path(folder, "pip/pip.conf") for folder in os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")]
    files += [Path("/etc/pip.conf"), Path.home() / ".pip/pip.conf", config_home / "pip/pip.conf"]
    files += [Path(sys.prefix, "pip.conf"), Path(os.environ.get("PIP_CONFIG_FILE", os.devnull))]
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for file in files if os.environ.get("PIP_CONFIG_FILE") != os.devnull else []:
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(file.read_text("utf-8-sig", "replace"))
        except OSError:
            continue
        except configparser.Error as error:
            say(f"Ignoring {file}, which pip cannot read either: {str(error).splitlines()[0]}")
            continue
        for name in set(sections) & set(parser.sections()):
            sections[name].update((key.replace("_", "-"), value) for key, value in parser.items(name))
    variables = {name[4:].lower().replace("_", "-"): value for name, value in os.environ.items() if name[:4] == "PIP_"}
    return {**sections["global"], **sections["install"], **variables}


def mirror_variables() -> dict[str, str]:
    """pip's mirror, in uv's words, unless uv has been given an index of its own."""
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    for file in (config_home / "uv/uv.toml", Path("/etc/uv/uv.toml")):
        with suppress(OSError):
            if "index" in file.read_text(errors="replace"):
                return {}
    settings = _pip_settings()
    if os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL") or not settings.get("index-url"):
        return {}
    hosts = " ".join(host.strip("\"'") for host in settings.get("trusted-host", "").partition("#")[0].split())
    return {
        "UV_DEFAULT_INDEX": settings["index-url"].split()[0].strip("\"'"),
        **({"UV_INSECURE_HOST": hosts} if hosts else {}),
    }


def find_uv(state: Path) -> str:
    """One that we fetch stays beside the course, where a wiped home folder does not take it along."""
    ours = state / "uv" / "bin" / "uv"
    for candidate in (shutil.which("uv"), str(ours), str(Path.home() / ".local/bin/uv")):
        if candidate and output_of([candidate, "--version"]):
            return candidate
    say("Fetching uv, the installer that the course uses.")
    arguments = ["install", "--quiet", "--upgrade", "--only-binary=:all:", "--target", str(state / "uv"), "uv"]
    pips = [[sys.executable, "-m", "pip"], ["pip3"], ["pip"]]
    pip = next((pip for pip in pips if output_of([*pip, "--version"])), None)
    env = {**os.environ, "PIP_ROOT_USER_ACTION": "ignore"}
    if not pip or subprocess.call([*pip, *arguments], env=env, stdout=sys.stderr) or not ours.exists():
        cause = "pip could not fetch it" if pip else "there is no pip to fetch it with (sudo apt install python3-pip)"
        raise GpulabError(f"uv is missing, and {cause}. See https://docs.astral.sh/uv/ for other ways to install it.")
    return str(ours)


def run_uv(uv: str, arguments: list[str], env: dict[str, str]) -> None:
    """uv shows its own progress."""
    if subprocess.call([uv, *arguments], env=env, stdout=sys.stderr):
        raise GpulabError(
            f"`uv {arguments[0]}` failed, for the reason above. What it downloaded is kept: "
            "run `source ./activate-rocm.sh` again to go on."
        )
