"""What running an exercise's cell does: save it unless it is old, check it, and show the verdict."""

import threading
from collections.abc import Callable
from dataclasses import replace
from html import escape
from pathlib import Path

from IPython.display import DisplayHandle, publish_display_data

from gpulab.exercises.answer_cells import Cell, Saving, save_cell
from gpulab.exercises.answers import Answers, open_answers
from gpulab.exercises.checker import check, check_in_stages
from gpulab.exercises.personal import for_student
from gpulab.exercises.spec import Exercise
from gpulab.exercises.verdict import Verdict
from gpulab.files import write_whole
from gpulab.language.translating import translated
from gpulab.machine.cache import cache_folder, digest
from gpulab.notebook.controls import action_button, notice_html, show_widget
from gpulab.notebook.stepping import offer_debugger
from gpulab.notebook.text import show
from gpulab.notebook.verdicts import verdict_html
from gpulab.tritonkit import helper

_SIMULATING = "Its AMD machine code is now being simulated, and that result will appear here."


def cell_file(text: str, suffix: str = ".hip") -> Path:
    """The cell as a file, with a blank line for the magic's own, so that line numbers are the cell's."""
    path = cache_folder() / "cells" / digest([text]) / f"cell{suffix}"
    write_whole(path, f"\n{text}")
    return path


def run_answer(exercise: Exercise, text: str, cell: Cell | None) -> None:
    answers = open_answers()
    exercise = for_student(exercise, answers.student())
    if exercise.is_untouched(text):
        remark = "Edit this cell and run it again."
        if answers.text(exercise):
            remark = f"Your saved answer is untouched. To bring it back, run %load_answer {exercise.id}"
        publish_display_data(_forms(Verdict(exercise.id, remark=remark), exercise))
        return

    saving = save_cell(answers, exercise, text, cell)
    saved = None if saving is Saving.KEPT_NEWER else answers.text(exercise)
    if saving is Saving.KEPT_NEWER:
        _offer_to_save(answers, exercise, text, cell)
    elif saving is Saving.REPLACED_OTHER_WORK:
        _notice(f"This is now your answer. It replaced one from elsewhere, which `%load_answer {exercise.id} 1` shows.")
    elif saving is Saving.WENT_BACK:  # reverting the notebook to a checkpoint looks the same, so this is never silent
        _notice(f"This earlier text is your answer again. `%load_answer {exercise.id} 1` shows the later one.")

    if exercise.language == "triton":
        helper.start()
    output, stages = DisplayHandle(), check_in_stages(exercise, cell_file(text, Path(exercise.file_name).suffix))

    told: list[Verdict] = []

    def tell(verdict: Verdict, display: Callable[..., None]) -> None:
        told.append(verdict)
        if verdict.pending:
            verdict = replace(verdict, remark=f"{verdict.remark}\n{_SIMULATING}".strip())
        elif saved and answers.text(exercise) == saved:  # or the verdict is not on the answer that counts
            answers.record(exercise, saved, verdict)
        display(_forms(verdict, exercise), raw=True)

    def finish() -> None:
        for verdict in stages:
            tell(verdict, output.update)

    tell(first := next(stages), output.display)
    if exercise.language != "triton":
        finish()
    elif first.pending:  # Triton takes seconds to compile, so the learner may go on meanwhile
        threading.Thread(target=finish, name="simulating an answer", daemon=True).start()
    offer_debugger(told[-1], f"run `%step {exercise.id}` in a new cell" if saved else "run this cell again")


def _forms(verdict: Verdict, exercise: Exercise) -> dict[str, str]:
    return {"text/html": verdict_html(verdict, exercise), "text/plain": translated(verdict, exercise.folder)}


def _notice(text: str) -> None:
    show(html=notice_html(text), plain=text)


def _offer_to_save(answers: Answers, exercise: Exercise, text: str, cell: Cell | None) -> None:
    import ipywidgets

    kept = (
        f"A newer answer is kept, and that is the one that counts ({answers.status(exercise)}). "
        f"`%load_answer {exercise.id}` shows it. This cell holds older text, which is checked below and not saved."
    )
    by_editing = f"{kept} To make this one count, change anything in it, such as a comment, and run it again."
    message = ipywidgets.HTML(notice_html(kept))

    def insist() -> str:
        save_cell(answers, exercise, text, cell, insist=True)
        button.layout.display = "none"
        status = check(exercise, answers=answers.folder).status
        return escape(translated(f"This cell is now your answer ({status}). The other one is in the history."))

    button = action_button("Make this one count", insist, message, "Saving and checking...")
    show_widget(ipywidgets.VBox([message, button]), {"text/html": notice_html(by_editing), "text/plain": by_editing})
