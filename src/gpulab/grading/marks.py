"""The instructor's own spreadsheet of marks, comments and extensions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from gpulab.errors import GpulabError
from gpulab.files import require_format
from gpulab.grading.roster import Roster, Student
from gpulab.grading.rubric import Rubric
from gpulab.grading.sheets import Entry, append_row, open_workbook, read_table, save_workbook

FORMAT = 1
_WIDTHS = {
    "student": 16,
    "name": 22,
    "task": 8,
    "score": 8,
    "add": 8,
    "comment": 50,
    "extension": 18,
    "arrived": 18,
    "use": 30,
}
_TITLE = (
    f"GPU Lab marks, format {FORMAT}. Fill in, save, and grade again. score: replaces the grader's. add: points, plus "
    "or minus. extension: days, or a date. arrived: a date and time. use: the file that counts."
)


@dataclass(frozen=True)
class Mark:
    score: float | None = None
    add: float = 0.0
    comment: str = ""
    extension: datetime | timedelta = timedelta()
    arrived: datetime | None = None
    use: str = ""

    def due(self, deadline: datetime | None) -> datetime | None:
        if isinstance(self.extension, datetime):
            return self.extension
        return deadline and deadline + self.extension


def _entries(out: Path) -> list[Entry]:
    """Of marks.xlsx, and of marks.csv for those who prefer that."""
    entries = []
    for path in filter(Path.exists, (out / "marks.xlsx", out / "marks.csv")):
        found, title = read_table(path, {name: name for name in _WIDTHS}, ["student", "task"])
        if version := re.search(r"GPU Lab marks\W+format (\d+)", title):
            require_format({"format": int(version[1])}, FORMAT, path)
        entries += found
    return entries


def _student(entry: Entry, everyone: Roster) -> Student | None:
    """A learner's own ID can look like a number that a spreadsheet has changed."""
    return everyone.by_id(entry["student"]) or everyone.by_id(entry.student())


def _mark(entry: Entry) -> Mark:
    in_days = re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d\d?)?) ?(?:d|days?|天)?", entry["extension"])
    extension = timedelta(days=float(in_days[1].replace(",", "."))) if in_days else entry.time("extension")
    numbers = entry.number("score"), entry.number("add") or 0.0
    return Mark(*numbers, entry["comment"], extension or timedelta(), entry.time("arrived"), entry["use"])


def read_marks(out: Path, everyone: Roster, rubric: Rubric) -> tuple[dict[tuple[str, str], Mark], list[str]]:
    """By student's ID and task; and a warning for each row that applies to nobody."""
    marks: dict[tuple[str, str], Mark] = {}
    warnings, tasks = [], {task.lower(): task for task in rubric.tasks}
    for entry in _entries(out):
        if (mark := _mark(entry)) == Mark():
            continue
        student, task = _student(entry, everyone), tasks.get(entry["task"].lower())
        if not task:
            raise entry.refuse("task", f"which is none of {', '.join(rubric.tasks)}")
        if not student:
            warnings.append(f"{entry.place} is not applied: nobody in the class has the ID {entry['student']!r}.")
        elif marks.setdefault((student.id, task), mark) != mark:
            raise entry.refuse("student", f"who has another row for {task} that says something else. Keep one")
    return marks, warnings


def offer_rows(out: Path, wanted: Sequence[tuple[Student, str]]) -> None:
    """Add an empty row to marks.xlsx for each student and task that has none. No filled cell is ever touched."""
    import openpyxl

    path, everyone = out / "marks.xlsx", Roster(tuple({student: None for student, _ in wanted}))
    present = {(_student(entry, everyone), entry["task"].lower()) for entry in _entries(out)}
    if not (missing := [(who, task) for who, task in wanted if (who, task.lower()) not in present]) and path.exists():
        return
    workbook = open_workbook(path) if path.exists() else openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    if not path.exists():
        sheet.append([_TITLE])
        sheet.append(list(_WIDTHS))
        sheet.title, sheet.freeze_panes = "marks", "D3"
        for cell, width in zip(sheet[2], _WIDTHS.values(), strict=True):
            cell.font, sheet.column_dimensions[cell.column_letter].width = openpyxl.styles.Font(bold=True), width
    rows = ([str(value).strip().lower() for value in row] for row in sheet.iter_rows(values_only=True))
    headings = next((row for row in rows if "student" in row and "task" in row), None)
    if not headings or any(cell.data_type == "f" for each in workbook for row in each.iter_rows() for cell in row):
        # Saving it from here would drop the values that a spreadsheet computed.
        raise GpulabError(f"{path} has formulas or a new layout, so rows for new hand-ins are yours to add.")
    for student, task in missing:
        append_row(sheet, [{"student": student.id, "name": student.name, "task": task}.get(name) for name in headings])
    save_workbook(path, workbook)
