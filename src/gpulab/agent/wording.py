"""A run in words, and as JSON."""

import textwrap
from statistics import median
from typing import Any

from gpulab.agent.log import Log
from gpulab.language.translating import label, translated

_REASON_LINES = 4


def _amount(score: float, unit: str) -> str:
    return f"{score:,.0f}" if unit == "count" else f"{score:.4g} {unit}"


def line(log: Log, number: int = -1) -> str:
    """One attempt. A reason may quote a candidate's output, so it loses any control characters."""
    number %= len(log.attempts)
    attempt = log.attempts[number]
    score = f"{_amount(attempt.score, log.unit)}, " if attempt.score else ""
    lines = ["".join(filter(str.isprintable, text))[:160] for text in attempt.reason.splitlines()[:_REASON_LINES]]
    reason = textwrap.indent(translated(score + "\n".join(lines)), 14 * " ")
    return f"{number:3}  {label(attempt.outcome):8} {attempt.candidate}\n{reason}"


def summary(log: Log) -> str:
    lines = [f"{log.subject} on {log.device}", f"The objective is {log.objective}."]
    ending = f"It stopped because {log.stopped.rstrip('.')}." if log.stopped else "It was cut off, and can be resumed."
    lines.append(f"{len(log.attempts) - 1} attempts in {log.seconds:.0f} s. {ending}")
    if (again := log.confirmation) and again.holds:
        before, after = (_amount(median(scores), log.unit) for scores in (again.old, again.new))
        lines += [f"The best: {log.best.candidate}", f"Measured again on fresh inputs: {before} to {after}, {again}."]
    elif again:
        lines.append(f"The leader's gain did not hold when it was measured again: {again}. The start stays.")
    elif len(log.kept) > 1:
        lines.append(f"The leader, which has not been measured again: {log.leader.candidate}")
    else:
        lines.append("Nothing beat the start.")
    lines += [f"Against {name}: {comparison}." for name, comparison in log.rivals.items()]
    if "budgets" in log.best.facts and log.stopped:
        lines.append("It is right, but like the start it is over the exercise's budgets: `gpulab check` says which.")
    return "\n".join(lines)


def to_json(log: Log) -> dict[str, Any]:
    return {
        "exercise": log.subject,
        "device": log.device,
        "objective": log.objective,
        "unit": log.unit,
        "speedup": log.speedup,
        "settings": log.best.candidate.settings,
        "stopped": log.stopped,
        "against": {name: comparison.speedup for name, comparison in log.rivals.items()},
        "attempts": [
            {"settings": a.candidate.settings, "note": a.candidate.note, "outcome": a.outcome, "reason": a.reason}
            | {"score": a.score, "facts": a.facts}
            for a in log.attempts
        ],
    }
