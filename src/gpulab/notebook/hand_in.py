"""The hand-in form. Each box is saved to a file in answers/ as it is typed in, and the hand-in reads those files."""

import base64
import contextlib
from datetime import UTC, datetime
from html import escape
from typing import Any

from IPython.core.getipython import get_ipython

from gpulab.errors import GpulabError
from gpulab.exercises.answers import Answers, open_answers, text_if_any
from gpulab.exercises.personal import checked_id
from gpulab.files import shorten, write_whole
from gpulab.language.translating import label, translated
from gpulab.notebook.controls import action_button, notice_html, show_widget


class ReflectionBox:
    """Never writes over a text that it has not shown: the file may be edited, and a task has more than one form."""

    def __init__(self, answers: Answers, task: str) -> None:
        import ipywidgets

        self.answers, self.path = answers, answers.reflection_path(task)
        self.shown = text_if_any(self.path)  # the file as this box last read or wrote it
        self.typed_here = False
        self.spare = answers.place_in_history(self.path, datetime.now(UTC))
        self.box = ipywidgets.Textarea(self.shown, rows=5, layout={"width": "95%"})
        self.message = ipywidgets.HTML()
        choices = [
            action_button("Show the file's text", self.take_the_file, self.message, ""),
            action_button("Make this text count", self.take_the_box, self.message, ""),
        ]
        self.choices = ipywidgets.HBox(choices, layout={"display": "none"})
        self.widgets = [self.box, self.message, self.choices]
        self.box.observe(self.save, "value")

    def save(self, _: object) -> None:
        try:
            if self.box.value == self.shown == text_if_any(self.path):
                return
            if text_if_any(self.path) == self.shown:
                self.message.value = self.take_the_box()
                return
            write_whole(self.spare, self.box.value)
            self.choices.layout.display = None
            self.message.value = notice_html(
                f"`{self.path.name}` has changed since this box showed it. That newer text is kept, and is the one "
                f"that is handed in. What you type here is saved in `{shorten(self.spare)}`."
            )
        except GpulabError as error:
            self.message.value = notice_html(f"This text is not saved. {error}")

    def take_the_box(self) -> str:
        present = text_if_any(self.path)
        if present.strip() and not (self.typed_here and present == self.shown):
            self.answers.keep_in_history(self.path)
        write_whole(self.path, self.box.value)
        self.shown, self.typed_here, self.choices.layout.display = self.box.value, True, "none"
        return ""

    def take_the_file(self) -> str:
        self.shown, self.typed_here, self.choices.layout.display = text_if_any(self.path), False, "none"
        self.spare = self.answers.place_in_history(self.path, datetime.now(UTC))
        self.box.value = self.shown
        return ""

    def refresh(self) -> None:
        if self.box.value == self.shown != text_if_any(self.path):
            self.take_the_file()


class Form:
    def __init__(self, task: str) -> None:
        import ipywidgets

        from gpulab.grading.rubric import load_rubric
        from gpulab.grading.submission import unrun_text

        self.task, self.answers, rubric = task, open_answers(), load_rubric().task(task)
        self.student = ipywidgets.Text(description=label("Student ID"))
        self.name = ipywidgets.Text(description=label("Name"))
        self.reflection = ReflectionBox(self.answers, task) if rubric.reflection else None
        self.result = ipywidgets.HTML("".join(map(notice_html, unrun_text(rubric, self.answers))))
        self.button = action_button(f"Make the {task} hand-in", self.make, self.result, "Checking your answers...")
        question = (
            [ipywidgets.HTML(escape(translated(rubric.reflection))), *self.reflection.widgets]
            if self.reflection
            else []
        )
        self.widget = ipywidgets.VBox([self.student, self.name, *question, self.button, self.result])
        self.shown = ("", "")  # the stored ID and name, as the boxes last read or wrote them
        self.refresh()
        self.student.observe(self.save_student, "value")
        self.name.observe(self.save_name, "value")

    def stored(self) -> tuple[str, str]:
        return self.answers.student() or "", text_if_any(self.answers.name_file)

    def save_student(self, _: object) -> None:
        with contextlib.suppress(GpulabError):  # the box may be empty for a moment; the button names any fault
            self.answers.set_student(self.student.value)
            self.shown = self.stored()[0], self.shown[1]

    def save_name(self, _: object) -> None:
        with contextlib.suppress(GpulabError):
            write_whole(self.answers.name_file, self.name.value)
            self.shown = self.shown[0], self.name.value

    def refresh(self, *_: Any) -> None:
        """Show what was changed elsewhere."""
        with contextlib.suppress(GpulabError):
            for box, before, now in zip((self.student, self.name), self.shown, stored := self.stored(), strict=True):
                if now != before:
                    box.value = now
            self.shown = stored
            if self.reflection:
                self.reflection.refresh()

    def make(self) -> str:
        from gpulab.grading.submission import submit

        self.refresh()
        done = submit(self.task, checked_id(self.student.value), self.name.value)
        data, file = base64.b64encode(done.path.read_bytes()).decode(), escape(done.path.name)
        words = translated(f"Download {file}")
        link = f'<a download="{file}" href="data:application/zip;base64,{data}"><u><b>{words}</b></u></a>'
        style = "white-space:pre-wrap;word-break:normal;line-height:1.5"
        return f'<pre style="{style}">{escape(translated(done))}</pre>{link}'


def hand_in_form(task: str) -> None:
    form = Form(task)
    if shell := get_ipython():
        shell.events.register("post_run_cell", form.refresh)
    still = f'Run this cell for the form. In a terminal: gpulab submit {task} --student ID --name "NAME"'
    show_widget(form.widget, {"text/plain": still})
