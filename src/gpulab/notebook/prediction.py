"""A question that the reader answers before the lesson does."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from gpulab.errors import GpulabError
from gpulab.language.translating import label
from gpulab.notebook.controls import inline_html, notice_html, show_widget

_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.\d*)?(e[-+]?\d{1,2})?")


@dataclass(frozen=True)
class Prediction:
    """Its texts are plain, and may mark `code`. The answer is a number, or else one of the choices."""

    question: str
    answer: float | str
    why: str
    choices: tuple[str, ...] = field(default=(), kw_only=True)
    unit: str = field(default="", kw_only=True)
    within: float = field(default=0.0, kw_only=True)  # the share of the answer by which an estimate may miss it

    def __post_init__(self) -> None:
        if (self.answer not in self.choices) if self.choices else isinstance(self.answer, str):
            raise GpulabError(f"The answer to {self.question!r} must be a number, or one of its choices.")

    def is_right(self, guess: float | str) -> bool:
        if isinstance(guess, str) or isinstance(self.answer, str):
            return guess == self.answer
        return abs(guess - self.answer) <= self.within * abs(self.answer)

    @property
    def shown_unit(self) -> str:
        """Chinese has other words for a unit after a number."""
        return label(f"2 {self.unit}").replace("2", "", 1).strip()

    @property
    def explanation(self) -> str:
        answer = label(self.answer) if isinstance(self.answer, str) else label(f"{self.answer:,} {self.unit}".strip())
        return f"The answer: {'about ' * bool(self.within)}{answer.rstrip('.。')}. {self.why}"


def number_in(typed: str, unit: str = "") -> float | None:
    """As in "1,024", "1/4" or "2.5 ms". A Chinese keyboard's wide digits are read too."""
    text = unicodedata.normalize("NFKC", typed).lower().replace("\N{IDEOGRAPHIC FULL STOP}", ".").strip()
    text = text.removesuffix(unicodedata.normalize("NFKC", unit).lower())
    parts = [part.strip() for part in text.split("/")]
    if len(parts) > 2 or not all(map(_NUMBER.fullmatch, parts)):
        return None
    top, bottom, *_ = [*(float(part.replace(",", "")) for part in parts), 1.0]
    return top / bottom if bottom else None


def _reply(prediction: Prediction, entered: str | None) -> str:
    guess = entered if prediction.choices else number_in(entered or "", prediction.shown_unit)
    if guess is None:
        return notice_html("Choose one first." if prediction.choices else "Type a number, such as 1024, 2.5 or 1/4.")
    verdict = "That is right." if prediction.is_right(guess) else "Not quite."
    return notice_html(f"{verdict} {prediction.explanation}")


def predict(prediction: Prediction) -> None:
    """Where there are no widgets, the answer is folded away under the question."""
    import ipywidgets

    question = f'<div style="line-height:1.5"><b>{label("Predict.")}</b> {inline_html(prediction.question)}</div>'
    reply, button = ipywidgets.HTML(), ipywidgets.Button(description=label("Show the answer"), layout={"width": "auto"})
    entry: Any
    if prediction.choices:
        options = [(label(choice), choice) for choice in prediction.choices]
        entry = ipywidgets.RadioButtons(options=options, value=None, layout={"width": "max-content"})
        row = ipywidgets.VBox([entry, button], layout={"align_items": "flex-start"})
    else:
        entry = ipywidgets.Text(placeholder=label("your prediction"), continuous_update=False, layout={"width": "12em"})
        row = ipywidgets.HBox([entry, ipywidgets.Label(prediction.shown_unit), button])

    def answer(_: object) -> None:
        reply.value = _reply(prediction, entry.value)

    button.on_click(answer)
    if not prediction.choices:
        entry.observe(answer, "value")  # which Enter changes
    choices = "".join(f"<li>{inline_html(label(choice))}</li>" for choice in prediction.choices)
    folded = f"<details><summary>{label('Show the answer')}</summary>{inline_html(prediction.explanation)}</details>"
    still = {
        "text/html": f"{question}{f'<ul>{choices}</ul>' * bool(choices)}{folded}",
        "text/plain": f"Predict. {prediction.question}",
    }
    show_widget(ipywidgets.VBox([ipywidgets.HTML(question), row, reply]), still)
