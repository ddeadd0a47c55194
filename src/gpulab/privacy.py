"""Takes what identifies a machine or opens an account out of text that is about to be shared."""

import os
import re
import socket
from pathlib import Path
from typing import Any

_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSW|API_?KEY|ACCESS_?KEY|CREDENTIAL", re.IGNORECASE)
_TOKEN = re.compile(
    r"\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-|xox[abps]-|ms-)(?=[\w-]*[A-Z0-9])[\w-]{20,}|\bAKIA[A-Z0-9]{16}\b"
    r"|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+|(?<=[?&]token=)[\w.-]{8,}|(?<=Bearer )[\w.~+/=-]{12,}|(?<=://)[^/\s@]+(?=@)"
)
_HOME = re.compile(r"(?<![\w.])(?:/mnt/[a-z]/Users|/home|/Users)/[^/\s\"']+")
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/|#(?!\s*(?:include|define|if|el|endif|pragma|undef)).*")


def _without_secrets(text: str) -> str:
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value) >= 8 and not value.isdecimal():
            text = text.replace(value, "[removed]")
    if len(home := str(Path.home())) > 1:
        text = re.sub(rf"(?<![\w.]){re.escape(home)}(?![\w-])", "~", text)
    return _HOME.sub("~", _TOKEN.sub("[removed]", text))


def _without_host(text: str) -> str:
    host = socket.gethostname()
    for name in filter(None, dict.fromkeys([host, host.partition(".")[0]])):
        if name.lower() not in ("amd", "nvidia", "cpu", "gpu", "localhost"):  # these name no machine, and are our words
            text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", "[host]", text)
    return text


def scrub(text: str) -> str:
    """Without home paths, this machine's name, and tokens."""
    return _without_host(_without_secrets(text))


def scrub_code(text: str) -> str:
    """The same for a program, which must still run: a variable may share the machine's name."""
    return _COMMENT.sub(lambda comment: _without_host(comment[0]), _without_secrets(text))


def scrub_values(data: Any) -> Any:
    """Every string in lists and dicts, except the keys."""
    if isinstance(data, dict):
        return {key: scrub_values(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [scrub_values(value) for value in data]
    return scrub(data) if isinstance(data, str) else data
