"""%%exercise, %%hip, %%check, %step, %student, %hint, %solution and %load_answer."""

import os
import traceback
from collections import Counter
from pathlib import Path
from typing import Any

from IPython.core import magic_arguments
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class
from IPython.display import display

import gpulab
from gpulab.errors import GpulabError
from gpulab.exercises.answer_cells import Cell, forget_cell
from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import find_exercise
from gpulab.exercises.personal import unquoted
from gpulab.exercises.spec import Exercise
from gpulab.exercises.verdict import Verdict
from gpulab.files import read_text
from gpulab.hip.diagnostics import CompileError
from gpulab.hip.program import Run, run
from gpulab.language.translating import say, translated
from gpulab.measure.results import Measurement
from gpulab.measure.table import describe
from gpulab.notebook.answering import cell_file, run_answer
from gpulab.notebook.catching_up import CatchUp
from gpulab.notebook.own_cells import run_own
from gpulab.notebook.speaking import Speaking
from gpulab.notebook.text import show_source
from gpulab.notebook.triton_cells import before_cell
from gpulab.notebook.verdicts import verdict_html
from gpulab.wrapping import wrapped

_WIDTH = 100
_SHOWN_IN_WORDS = (
    *("gpulab.traces.recording.Recording", "gpulab.traces.comparison.Comparison"),
    *("gpulab.hip.isa.listing.MachineCode", "gpulab.porting.result.Port"),
)
_last_run: list[Run] = []


def last_run() -> Run:
    """The result of the latest %%hip cell."""
    if not _last_run:
        raise GpulabError("No %%hip cell has run yet. Run the cell above first.")
    return _last_run[0]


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
        self.cell: Cell | None = None  # the one that is running
        self.cell_text = ""

    def note_cell(self, info: Any) -> None:
        request = getattr(self.shell, "parent_header", None) or {}
        page = request.get("header", {}).get("session", "")
        self.cell, self.cell_text = Cell(info.cell_id, page) if info.cell_id else None, info.raw_cell or ""

    @cell_magic
    def exercise(self, line: str, cell: str) -> None:
        """%%exercise ID: save the cell as your answer, and check it."""
        run_answer(_named_exercise(line, "%%exercise"), cell, self.cell)

    @magic_arguments.magic_arguments()
    @magic_arguments.argument("--target", help="amd, nvidia or cpu")
    @magic_arguments.argument("--arch", help="the architecture to emulate, as in gfx942")
    @magic_arguments.argument("--trace", action="store_true", help="emulate, and keep the steps of each first block")
    @magic_arguments.argument("--machine-code", action="store_true", help="simulate AMD's machine code")
    @magic_arguments.argument("--step", action="store_true", help="then open the debugger")
    @cell_magic
    def hip(self, line: str, cell: str) -> None:
        """Build the cell as a HIP program, and run it."""
        options, source = magic_arguments.parse_argstring(self.hip, line), cell_file(cell)
        if options.trace and (options.machine_code or options.target not in (None, "cpu")):
            other = "--machine-code" if options.machine_code else f"--target {options.target}"
            raise GpulabError(f"Only the emulator can trace. Remove --trace or {other}.")
        target, flags = "cpu" if options.trace else options.target, [f"-I{os.getcwd()}"]
        try:
            how = {"traced_blocks": int(options.trace), "machine_code": options.machine_code}
            result = run(source, target=target, arch=options.arch, flags=flags, **how)
        except CompileError as error:
            raise GpulabError(f"This does not compile.\n{error.describe(source)}") from None
        print(_run_text(result, source))
        _last_run[:] = [result]
        if options.step:
            display(gpulab.debug(result, arch=options.arch))

    @magic_arguments.magic_arguments()
    @magic_arguments.argument("--reference", required=True, metavar="REF.py", help="what the kernel must compute")
    @magic_arguments.argument("--bench", action="store_true", help="if it passes, time it beside the reference")
    @magic_arguments.argument("--optimize", action="store_true", help="if it passes, search over its tune: comments")
    @cell_magic
    def check(self, line: str, cell: str) -> None:
        """Check the cell, a HIP or Triton kernel of your own, against a reference file."""
        options = magic_arguments.parse_argstring(self.check, line)
        run_own(cell, Path(options.reference.strip("\"'")), options.bench, options.optimize)

    @magic_arguments.magic_arguments()
    @magic_arguments.argument("what", nargs="?", help="an exercise or a program. Default: the latest %%%%hip cell")
    @magic_arguments.argument("--launch", type=int, help="record this launch, not the symptom's")
    @magic_arguments.argument("--block", type=int, help="likewise, a block or a Triton program")
    @magic_arguments.argument("--thread", type=int, help="likewise, a thread of that block")
    @magic_arguments.argument("--arch", help="in place of gfx1100 or gfx942")
    @line_magic
    def step(self, line: str) -> None:
        """Open the debugger on your answer to an exercise, or else on its starter, or on a program."""
        options = vars(magic_arguments.parse_argstring(self.step, line.partition("#")[0]))
        what = options.pop("what")
        display(gpulab.debug(what.strip("\"'") if what else last_run(), **options))

    @line_magic
    def student(self, line: str) -> None:
        """%student ID: set your student ID, which chooses your own variant of one exercise in each task."""
        answers, given = open_answers(), unquoted(line.partition("#")[0])
        if given and (change := answers.set_student(given)):
            say(change)
        elif known := answers.student():
            say(f"Your student ID is {known}.")
        else:
            say("No ID is set. Write yours after %student, and run this again.")

    @line_magic
    def hint(self, line: str) -> None:
        """%hint ID: one more hint each time."""
        exercise = _named_exercise(line, "%hint")
        self.hints_shown[exercise.id] += 1
        for number, text in enumerate(exercise.hints[: self.hints_shown[exercise.id]], 1):
            say(f"Hint {number} of {len(exercise.hints)}: {text}")
        more = self.hints_shown[exercise.id] < len(exercise.hints)
        say("Run this cell again for the next." if more else f"For the solution: %solution {exercise.id}")

    @line_magic
    def solution(self, line: str) -> None:
        """%solution ID: show the solution. Your answer stays as it is."""
        show_source(_named_exercise(line, "%solution").solution)

    @line_magic
    def load_answer(self, line: str) -> None:
        """%load_answer ID [N]: turn this cell into your saved answer, or into the one from N saves ago."""
        exercise, answers = _named_exercise(line, "%load_answer"), open_answers()
        saved = [path for path in (*answers.earlier(answers.path(exercise)), answers.path(exercise)) if path.exists()]
        back = (line.partition("#")[0].split()[1:] or ["0"])[0]
        if not saved:
            raise GpulabError(f"There is no saved answer to {exercise.id} in {answers.folder}.")
        if not back.isdecimal() or int(back) >= len(saved):
            raise GpulabError(f"{exercise.id} has {len(saved) - 1} earlier answers, so N is 0 to {len(saved) - 1}.")
        chosen = saved[-1 - int(back)]
        if sum(bool(text.partition("#")[0].strip()) for text in self.cell_text.splitlines()) > 1:
            show_source(chosen)
            say("To edit it, run that %load_answer line in a cell of its own.")
            return
        if int(back):
            forget_cell(answers, exercise, self.cell)
        assert self.shell
        # In this cell's place. A new cell below it would be followed by one more at every Run All.
        self.shell.set_next_input(f"%%exercise {exercise.id}\n{read_text(chosen).rstrip()}", replace=True)


def _say_briefly(shell: InteractiveShell, kind: Any, error: Any, trace: Any, tb_offset: Any = None) -> list[str]:
    """One line for an interrupt of the course's own work. The learner's code keeps its traceback."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(trace)]
    if kind is KeyboardInterrupt and any(name.startswith("gpulab.") for name in modules):
        kind, error, trace = GpulabError, GpulabError("Interrupted. Run the cell again when you are ready."), None
    if isinstance(error, GpulabError) and (text := translated(error)) != str(error):
        error = GpulabError(text)
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
    return []


def register(shell: InteractiveShell) -> None:
    magics = CourseMagics(shell)
    shell.register_magics(magics)
    shell.events.register("pre_run_cell", magics.note_cell)
    shell.events.register("pre_run_cell", before_cell)
    shell.set_custom_exc((KeyboardInterrupt, GpulabError), _say_briefly)
    Speaking(shell)
    CatchUp(shell)
    formatters: Any = shell.display_formatter.formatters  # type: ignore[union-attr]
    formatters["text/plain"].for_type(Run, lambda value, printer, _: printer.text(_run_text(value)))
    for kind, text in ((Verdict, str), (Measurement, describe), *((name, str) for name in _SHOWN_IN_WORDS)):
        formatters["text/plain"].for_type(kind, lambda value, out, _, text=text: out.text(translated(text(value))))
    formatters["text/html"].for_type(Verdict, verdict_html)
