"""Lets any cell of a lesson be the first one run, by running the cells above it when it needs their names."""

import ast
import builtins
import os
import symtable
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from gpulab.course.ipynb import parse_notebook, source_of
from gpulab.errors import GpulabError
from gpulab.files import read_bytes
from gpulab.language.translating import say

_NEEDS_THE_PROGRAM_ABOVE = "last_run"


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)


def names_of(code: str) -> tuple[set[str], set[str]]:
    """The global names that the code reads, and those that it binds. Magics and faulty code have none."""
    try:
        top = symtable.symtable(code, "cell", "exec")
    except (SyntaxError, ValueError):
        return set(), set()
    symbols = [symbol for table in _tables(top) for symbol in table.get_symbols()]
    read = {symbol.get_name() for symbol in symbols if symbol.is_referenced() and symbol.is_global()}
    bound = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    return read, bound


def needed_names(code: str) -> set[str]:
    """Those that a statement reads before an earlier statement has bound them."""
    needed: set[str] = set()
    known = set(vars(builtins))
    for statement in ast.parse(code).body:
        read, bound = names_of(ast.unparse(statement))
        if isinstance(statement, ast.AugAssign):
            read |= bound
        elif not isinstance(statement, ast.Assign):  # a loop reads its own variable
            read -= bound
        needed |= read - known
        known |= bound
    return needed


def _lesson_cells() -> list[dict[str, Any]]:
    """The code cells of this kernel's notebook as it was last saved, if it is one of the course's."""
    named = Path(os.environ.get("JPY_SESSION_NAME", "")).name
    path = next(filter(os.path.isfile, [named, f"{Path.cwd().name}.ipynb", "start.ipynb"]), None)
    try:
        notebook = parse_notebook(read_bytes(Path(path))) if path else {}
    except GpulabError:
        return []
    is_lesson = "gpulab" in notebook.get("metadata", {})
    return [cell for cell in notebook["cells"] if cell.get("cell_type") == "code"] if is_lesson else []


def cells_to_run(above: list[str], code: str, missing: set[str]) -> list[str]:
    """Of the cells `above`, those that give `code` its `missing` names: none, the first, or else all of them.

    All of them, because a cell between may change a value without binding it. Exercises and other magics are left out,
    so that nothing is saved, except for the program whose result a cell asks for.
    """
    sources = [*above, code]
    chosen = [
        source
        for source, following in zip(above, sources[1:], strict=True)
        if not source.lstrip().startswith(("%", "!"))
        or (source.lstrip().startswith("%%hip") and _NEEDS_THE_PROGRAM_ABOVE in following)
    ]
    binders = [number for number, source in enumerate(chosen) if names_of(source)[1] & missing]
    if missing and _NEEDS_THE_PROGRAM_ABOVE in code:
        return chosen
    return [] if not binders else chosen[:1] if binders == [0] else chosen


class CatchUp(ast.NodeTransformer):
    """Puts a call at the start of a cell that lacks names. An error or an interrupt in it then stops that cell."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.shell, self.ran = shell, set[str]()
        self.starting: Any = None
        self.waiting: list[str] = []
        self.is_busy = False
        shell.events.register("pre_run_cell", self.note_cell)
        shell.ast_transformers.append(self)

    def note_cell(self, info: Any) -> None:
        self.starting = None if self.is_busy else info

    def visit_Module(self, node: ast.Module) -> ast.Module:
        info, self.starting = self.starting, None  # a magic such as %time comes here again
        if info is None:
            return node
        self.ran |= {info.cell_id, info.raw_cell}
        code = ast.unparse(node)
        if not (missing := needed_names(code) - self.shell.user_ns.keys()):
            return node
        cells = _lesson_cells()
        place = [
            n for n, cell in enumerate(cells) if info.cell_id == cell.get("id", "") or info.raw_cell == source_of(cell)
        ]
        above = cells[: place[0] if place else 1]  # a new cell may be anywhere, so it gets the lesson's imports alone
        done = {source_of(cell) for cell in above if {cell.get("id", ""), source_of(cell)} & self.ran}
        self.waiting = [
            source for source in cells_to_run([*map(source_of, above)], code, missing) if source not in done
        ]
        if self.waiting:
            self.shell.user_ns["_gpulab_catch_up"] = self.run_waiting
            node.body[:0] = ast.parse("_gpulab_catch_up()").body
        return node

    def run_waiting(self) -> None:
        if len(self.waiting) > 1:
            say(f"This cell needs the cells above it, so {len(self.waiting)} of them are run first.", flush=True)
        self.is_busy = True
        try:
            for source in self.waiting:
                with capture_output():
                    error = self.shell.run_cell(source).error_in_exec
                if error:
                    raise GpulabError(f"This cell was not run. It needs the cell that begins: {source.splitlines()[0]}")
                self.ran.add(source)
        finally:
            self.is_busy = False
