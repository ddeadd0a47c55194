"""A verdict in a notebook. Hints unfold with plain HTML, so they need no widgets and no running kernel."""

from html import escape

from gpulab.exercises.spec import Exercise
from gpulab.exercises.verdict import FAILED, NOT_ATTEMPTED, PASSED, Verdict
from gpulab.language.translating import label, translated
from gpulab.notebook.controls import inline_html
from gpulab.notebook.figures import GREEN, RED

_COLOURS = {PASSED: GREEN, FAILED: RED, NOT_ATTEMPTED: "#999999"}


def verdict_html(verdict: Verdict, exercise: Exercise | None = None) -> str:
    """With the exercise's hints, unless it passed."""
    pre = '<pre style="white-space:pre-wrap;word-break:normal;margin:0.4em 0;background:none">'
    folder = exercise.folder if exercise else None
    details = f"{pre}{escape(translated(verdict.details, folder))}</pre>" if verdict.details else ""
    hints = _hints_html(exercise) if exercise and not verdict.passed else ""
    style = f"border-left:4px solid {_COLOURS[verdict.status]};padding:0.3em 0.8em"
    return f'<div style="{style}"><b>{escape(verdict.id)}</b>: {escape(label(verdict.headline))}{details}{hints}</div>'


def _hints_html(exercise: Exercise) -> str:
    html = f"<div>{inline_html(f'For the solution, run `%solution {exercise.id}` in a new cell.')}</div>"
    for number, hint in reversed(list(enumerate(exercise.hints, 1))):
        text = inline_html(translated(hint, exercise.folder))
        title = translated(f"Hint {number} of {len(exercise.hints)}")
        summary = f'<summary style="cursor:pointer">{title}</summary>'
        html = f'<details>{summary}<div style="margin:0.3em 0 0.5em 1em">{text}</div>{html}</details>'
    return html
