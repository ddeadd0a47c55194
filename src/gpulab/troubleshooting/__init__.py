"""Known set-up and launch failures: from a log to likely causes, fixes and a search query."""

from gpulab.troubleshooting.explanation import Explanation, Match, advice, explain
from gpulab.troubleshooting.table import KnownError, known_errors

__all__ = ["Explanation", "KnownError", "Match", "advice", "explain", "known_errors"]
