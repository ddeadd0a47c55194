"""gpulab backup and restore"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from gpulab.cli.options import AnswersFolder, Json, Output, print_json
from gpulab.files import shorten
from gpulab.language.translating import say


def backup(output: Output = None, answers: AnswersFolder = None, as_json: Json = False) -> None:
    """Pack everything that you made or changed in the course's folder into one zip."""
    from gpulab.distribution import backups

    done = backups.backup(output, answers=answers)
    if as_json:
        left_out = [{"path": str(path), "reason": reason} for path, reason in done.left_out.items()]
        return print_json({"file": str(done.path), "files": done.names, "left_out": left_out})
    for path, reason in done.left_out.items():
        if reason != backups.CACHE:
            say(f"Left out {shorten(path)} ({reason}).")
    if caches := sorted({path.name for path, reason in done.left_out.items() if reason == backups.CACHE}):
        say(f"Left out the caches called {', '.join(caches)}.")
    size = f"{len(done.names)} files, {done.path.stat().st_size / 2**20:.1f} MiB"
    say(f"Wrote {shorten(done.path)} ({size}). Download it: a cloud machine's disk does not last.")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")], answers: AnswersFolder = None, as_json: Json = False
) -> None:
    """Bring back a backup or a hand-in. Newer work stays in its place, and no version is lost."""
    from gpulab.distribution import restoring

    done = restoring.restore(file, answers=answers)
    if as_json:
        files = [{"path": str(d.path), "outcome": d.outcome, "other": d.other and str(d.other)} for d in done]
        return print_json({"files": files})
    aside = [each for each in done if each.other and restoring.SET_ASIDE in each.other.parts]
    for each in done:
        if each.other and each.outcome == restoring.RESTORED:
            say(f"Restored {shorten(each.path)}. The one from here is {shorten(each.other)}.")
        elif each.other and each not in aside:
            say(f"Kept the newer {shorten(each.path)}. The zip's is {shorten(each.other)}.")
    if aside:
        say(
            f"{len(aside)} of the zip's files do not fit this release of the course, and are in "
            f"{restoring.SET_ASIDE}/. If you had edited any of the course's own files, look for them there."
        )
    counts = Counter(each.outcome for each in done)
    kinds = (restoring.RESTORED, restoring.SAME, restoring.KEPT)
    say(f"Files: {', '.join(f'{counts[kind]} {kind}' for kind in kinds)}.")
    say("Reopen any notebooks that are open.")
