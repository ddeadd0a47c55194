"""The error that reaches users as a message and not as a traceback."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


class GpulabError(Exception):
    """Bad input or an unusable machine. The message names the cause and, where there is one, the fix."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the toolkit's own frames."""
        return str(self).splitlines()


def unknown(kind: str, name: str, choices: Iterable[str]) -> GpulabError:
    known = list(choices)
    close = get_close_matches(name, known, n=1, cutoff=0.7)
    guess = f" Did you mean {close[0]}?" if close else ""
    return GpulabError(f"There is no {kind} {name!r}.{guess} Choose from: {', '.join(known)}.")
