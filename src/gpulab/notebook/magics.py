"""%%exercise, %%hip, %student, %hint, %solution and %load_answer."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from IPython.core import magic_arguments
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class

from gpulab.errors import GpulabError
from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import find_exercise
from gpulab.exercises.checker import check
from gpulab.exercises.personal import for_student
from gpulab.exercises.spec import Exercise
from gpulab.exercises.verdict import Verdict
from gpulab.files import read_text, write_whole
from gpulab.hip.cache import cache_folder, digest
from gpulab.hip.diagnostics import CompileError
from gpulab.hip.program import Run, run
from gpulab.measure.results import Measurement
from gpulab.measure.table import describe
from gpulab.notebook.text import show, show_source
from gpulab.notebook.triton_cells import before_cell, check_triton_cell
from gpulab.notebook.verdicts import verdict_html
from gpulab.wrapping import wrapped

_WIDTH = 100
_last_run: list[Run] = []


def last_run() -> Run:
    """The result of the latest %%hip cell."""
    if not _last_run:
        raise GpulabError("No %%hip cell has run yet. Run the cell above first.")
    return _last_run[0]


def _cell_file(cell: str, suffix: str = ".hip") -> Path:
    """The cell as a file, with a blank line for the magic's own, so that line numbers are the cell's."""
    path = cache_folder() / "cells" / digest([cell]) / f"cell{suffix}"
    write_whole(path, f"\n{cell}")
    return path


def _named_exercise(line: str, usage: str) -> Exercise:
    if not line.split():
        raise GpulabError(f"Name the exercise: {usage} ID. `!gpulab list` shows the ids.")
    return find_exercise(line.split()[0])


def _run_text(result: Run, own_file: Path | None = None) -> str:
    output = (result.stdout + result.stderr).rstrip("\n")
    remarks = [line for remark in result.remarks(own_file) for line in remark.splitlines()]
    # JupyterLab would break a long line in the middle of a word. Quoted code is indented, and stays whole.
    lines = [line if line.startswith(" ") else wrapped(line, _WIDTH) for line in remarks]
    return "\n".join([*([output] if output else []), *lines])


@magics_class
class CourseMagics(Magics):
    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self.hints_shown: Counter[str] = Counter()

    @cell_magic
    def exercise(self, line: str, cell: str) -> None:
        """%%exercise ID: save the cell as your answer, and check it."""
        answers = open_answers()
        exercise = for_student(_named_exercise(line, "%%exercise"), answers.student())
        if exercise.is_untouched(cell):
            remark = "Edit this cell and run it again."
            if answers.text(exercise):
                remark = f"Your saved answer is untouched. To bring it back, run %load_answer {exercise.id}"
            verdict = Verdict(exercise.id, remark=remark)
        elif exercise.language == "triton":
            answers.save(exercise, cell)
            return check_triton_cell(exercise, _cell_file(cell, ".py"), answers)
        else:
            answers.save(exercise, cell)
            verdict = check(exercise, _cell_file(cell))
            answers.record(exercise, read_text(answers.path(exercise)), verdict)
        show(html=verdict_html(verdict, exercise), plain=str(verdict))

    @magic_arguments.magic_arguments()
    @magic_arguments.argument("--target", help="amd, nvidia or cpu")
    @magic_arguments.argument("--arch", help="the architecture to emulate, as in gfx942")
    @magic_arguments.argument("--trace", action="store_true", help="emulate, and keep the steps of each first block")
    @cell_magic
    def hip(self, line: str, cell: str) -> None:
        """Build the cell as a HIP program, and run it."""
        options, source = magic_arguments.parse_argstring(self.hip, line), _cell_file(cell)
        if options.trace and options.target not in (None, "cpu"):
            raise GpulabError(f"Only the emulator can trace. Remove --trace or --target {options.target}.")
        target, flags = "cpu" if options.trace else options.target, [f"-I{os.getcwd()}"]
        try:
            result = run(source, target=target, arch=options.arch, flags=flags, traced_blocks=int(options.trace))
        except CompileError as error:
            raise GpulabError(f"This does not compile.\n{error.describe(source)}") from None
        print(_run_text(result, source))
        _last_run[:] = [result]

    @line_magic
    def student(self, line: str) -> None:
        """%student ID: set your student ID, which chooses your own variant of one exercise in each task."""
        answers, given = open_answers(), line.partition("#")[0].strip()
        if given:
            answers.set_student(given)
        known = answers.student()
        print(
            f"Your student ID is {known}." if known else "No ID is set. Write yours after %student, and run this again."
        )

    @line_magic
    def hint(self, line: str) -> None:
        """%hint ID: one more hint each time."""
        exercise = _named_exercise(line, "%hint")
        self.hints_shown[exercise.id] += 1
        for number, text in enumerate(exercise.hints[: self.hints_shown[exercise.id]], 1):
            print(f"Hint {number} of {len(exercise.hints)}: {text}")
        more = self.hints_shown[exercise.id] < len(exercise.hints)
        print("Run this cell again for the next." if more else f"For the solution: %solution {exercise.id}")

    @line_magic
    def solution(self, line: str) -> None:
        """%solution ID: show the solution. Your answer stays as it is."""
        show_source(_named_exercise(line, "%solution").solution)

    @line_magic
    def load_answer(self, line: str) -> None:
        """%load_answer ID [N]: put your saved answer, or the one from N saves ago, in a new cell below."""
        exercise, answers = _named_exercise(line, "%load_answer"), open_answers()
        saved = [path for path in (*answers.earlier(exercise), answers.path(exercise)) if path.exists()]
        back = (line.split()[1:] or ["0"])[0]
        if not saved:
            raise GpulabError(f"There is no saved answer to {exercise.id} in {answers.folder}.")
        if not back.isdecimal() or int(back) >= len(saved):
            raise GpulabError(f"{exercise.id} has {len(saved) - 1} earlier answers, so N is 0 to {len(saved) - 1}.")
        assert self.shell
        self.shell.set_next_input(f"%%exercise {exercise.id}\n{read_text(saved[-1 - int(back)]).rstrip()}")


def register(shell: InteractiveShell) -> None:
    shell.register_magics(CourseMagics)
    shell.events.register("pre_run_cell", before_cell)
    formatters: Any = shell.display_formatter.formatters  # type: ignore[union-attr]
    for kind, text in ((Run, _run_text), (Verdict, str), (Measurement, describe)):
        formatters["text/plain"].for_type(kind, lambda value, printer, _, text=text: printer.text(text(value)))
    formatters["text/html"].for_type(Verdict, verdict_html)
