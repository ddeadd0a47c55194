"""Reads a git repository, and copies out an earlier revision. It never changes the repository."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.machine.process import run_child

_USUAL_BASES = ("upstream/HEAD", "upstream/main", "origin/HEAD", "main", "master")


class _GitError(GpulabError):
    pass


def git(folder: Path, *words: str, env: Mapping[str, str] | None = None) -> str:
    if not shutil.which("git"):
        raise GpulabError("git was not found. Run `sudo apt install git`.")
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_OPTIONAL_LOCKS": "0", **(env or {})}
        command = ["git", "-c", "core.quotePath=false", *words]
        finished = run_child(command, scratch=Path(scratch), cwd=folder, seconds=300, env=env)
    if finished.exceeded == "output":
        raise GpulabError("The change is many megabytes long. Is --base the branch that you started from?")
    if finished.exit_code:
        raise _GitError(f"git {words[0]} failed: {finished.stderr.strip()}")
    return finished.stdout.rstrip("\n")


def root_of(folder: Path) -> Path:
    try:
        return Path(git(folder, "rev-parse", "--show-toplevel")).resolve()
    except _GitError as error:
        raise GpulabError(f"A pull request needs a git repository, and none opens at {folder}.\n{error}") from None


def starting_point(root: Path, base: str | None) -> str:
    """The commit at which the work left `base`."""
    for name in [base] if base else _USUAL_BASES:
        try:
            return git(root, "merge-base", "--end-of-options", name, "HEAD")
        except _GitError:
            continue
    missing = f"{base!r} is no revision here" if base else f"There is none of {', '.join(_USUAL_BASES)}"
    raise GpulabError(f"{missing}. Give --base the branch or commit that you started from.")


def copy_revision(root: Path, commit: str, folder: Path, newer: Iterable[Path]) -> Path:
    """The tree at `commit`, but with the present version of the files in `newer`."""
    tree, own_index = folder / "before", {"GIT_INDEX_FILE": str(folder / "index")}
    tree.mkdir()
    git(root, "read-tree", commit, env=own_index)
    git(root, "checkout-index", "--all", f"--prefix={tree}/", env=own_index)
    for file in newer:
        copy = tree / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)  # it may be a link that leads out of the copy
        shutil.copy2(file, copy)
    return tree
