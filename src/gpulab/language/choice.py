"""Which language to speak: GPULAB_LANG, or else what `gpulab language` stored, or else the locale."""

import os
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.files import read_text, write_whole

ENGLISH, CHINESE = "en", "zh"
EDITION = "zh-CN"  # in the names of twins and catalogues
TWIN_MARK = f"# gpulab: {EDITION}"  # in the first code cell of a Chinese notebook


def _code(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(".", "_").partition("_")[0]


def _known(name: str, origin: str) -> str:
    if (code := _code(name)) not in (ENGLISH, CHINESE):
        raise GpulabError(f"{origin} gives the language {name.strip()!r}. Choose en for English, or zh for Chinese.")
    return code


def _setting() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "gpulab", "language")


def chosen() -> tuple[str, str]:
    """The language, and what decided it."""
    if name := os.environ.get("GPULAB_LANG", "").strip():
        return _known(name, "GPULAB_LANG"), "GPULAB_LANG"
    if os.path.isfile(_setting()):
        return _known(read_text(_setting()), str(_setting())), "gpulab language"
    locale = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return CHINESE if _code(locale.partition(":")[0]) == CHINESE else ENGLISH, "locale"


def is_chinese() -> bool:
    try:
        return chosen()[0] == CHINESE
    except GpulabError:  # which the command line reports, and that report is shown too
        return False


def choose(name: str) -> None:
    write_whole(_setting(), _known(name, "The command") + "\n")


def twin_of(english: Path) -> Path:
    return english.with_suffix(f".{EDITION}{english.suffix}")


def in_readers_language(english: Path) -> Path:
    """The notebook or page to which a link should lead."""
    return twin_of(english) if is_chinese() and twin_of(english).exists() else english
