"""Writes what grading found: grades.csv, gradebook.xlsx, the class page, and a feedback page for each learner."""

import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from gpulab.errors import GpulabError
from gpulab.files import read_text, write_whole
from gpulab.grading.intake import Refused
from gpulab.grading.marks import offer_rows
from gpulab.grading.pages import render
from gpulab.grading.roster import Student
from gpulab.grading.scoring import MISSING, REFUSED, Row
from gpulab.grading.selection import RULE
from gpulab.grading.sheets import append_row, save_workbook, write_csv
from gpulab.grading.similarity import Flag

_COLUMNS = ("student", "name", "task", "score", "max_score", "status", "days_late", "target", "note", "comment")


@dataclass(frozen=True)
class Graded:
    rows: tuple[Row, ...]
    strays: tuple[Refused, ...]  # refused files whose owner or task is unknown
    unmatched: tuple[Student, ...]  # handed in, and not on the roster
    flags: tuple[Flag, ...]
    warnings: tuple[str, ...]
    sandbox: str | None

    def by(self, field: str) -> dict[Any, list[Row]]:
        """The rows of each "student", or of each "task" by its id."""
        groups = defaultdict(list)
        for row in self.rows:
            groups[row.student if field == "student" else row.task.id].append(row)
        return dict(groups)


def feedback_name(student: Student) -> str:
    safe = re.sub(r"[^\w-]", "_", student.id)[:40]
    return safe if safe == student.id else f"{safe}-{hashlib.sha256(student.id.encode()).hexdigest()[:8]}"


def require_room(out: Path) -> None:
    """For a new gradebook, whose reports must replace nobody's files."""
    for name in ("grades.csv", "gradebook.xlsx", "index.html", "feedback"):
        if (out / name).exists():
            raise GpulabError(f"{out} is no gradebook, and its {name} would be overwritten. Give --out a new folder.")


def write_outputs(out: Path, graded: Graded) -> Graded:
    try:
        offer_rows(out, [(row.student, row.task.id) for row in graded.rows])
    except GpulabError as error:
        graded = replace(graded, warnings=(*graded.warnings, str(error)))
    write_csv(out / "grades.csv", [_COLUMNS, *_csv_rows(graded)])
    _write_gradebook(out / "gradebook.xlsx", graded)
    pages = {
        out / "feedback" / f"{feedback_name(student)}.html": rows for student, rows in graded.by("student").items()
    }
    for path, rows in pages.items():
        write_whole(path, render("feedback.html", student=rows[0].student, rows=rows, rule=RULE, file=path.name))
    for path in set((out / "feedback").glob("*.html")) - pages.keys():
        if f'content="{path.name}"' in read_text(path):  # of an ID since corrected, and no copy of the instructor's
            path.unlink()
    context = {"graded": graded, "summary": _summary, "feedback_name": feedback_name, "rule": RULE}
    write_whole(out / "index.html", render("class.html", **context))
    return graded


def _csv_rows(graded: Graded) -> list[list[str | float]]:
    table: list[list[str | float]] = []
    for row in graded.rows:
        absent = ["Not on the roster."] if row.student in graded.unmatched else []
        target = row.chosen.received.hand_in.target if row.chosen else ""
        notes = " ".join([*absent, *row.reviews, *row.refusals])
        scores = row.score, row.task.max_score, row.status, row.days_late
        table.append([row.student.id, row.student.name, row.task.id, *scores, target, notes, row.mark.comment])
    most = {row.task.id: row.task.max_score for row in graded.rows}
    for file in graded.strays:
        name, note = PurePosixPath(file.origin).name, f"{file.origin}: {file.reason}"
        table.append([name, "", file.task, 0, most.get(file.task, 0), REFUSED, 0, "", note, ""])
    return table


def _write_gradebook(path: Path, graded: Graded) -> None:
    """A row a student and a column a task. Unlike a CSV file, this keeps an ID's leading zeros in Excel."""
    import openpyxl

    workbook = openpyxl.Workbook()
    sheet, tasks = workbook.active, [rows[0].task for rows in graded.by("task").values()]
    most = [f"{task.id} (of {task.max_score:g})" for task in tasks]
    append_row(sheet, ["student", "name", *most, f"total (of {sum(task.max_score for task in tasks):g})"])
    for student, rows in graded.by("student").items():
        scores = [None if row.status == MISSING and not row.score else row.score for row in rows]
        append_row(sheet, [student.id, student.name, *scores, round(sum(row.score for row in rows), 2)])
    for cell in sheet[1]:
        cell.font, sheet.column_dimensions[cell.column_letter].width = openpyxl.styles.Font(bold=True), 18
    sheet.title, sheet.freeze_panes = "gradebook", "C2"
    save_workbook(path, workbook)


def _summary(rows: list[Row]) -> list[dict[str, Any]]:
    """For each required exercise of one task: how the class did, and the commonest failures with an example."""
    summaries = []
    for name, points in rows[0].task.points.items():
        lines = [line for row in rows for line in row.lines if line.exercise.id == name]
        failed = [line.result for line in lines if line.code and line.result.kind != "passed"]
        examples = {result.kind: result.reason.partition("\n")[2].partition("\n")[0] for result in failed[::-1]}
        summaries.append({
            "id": name,
            "points": points,
            "mean": sum(line.earned for line in lines) / max(len(lines), 1),
            "passed": sum(line.result.kind == "passed" for line in lines),
            "failed": len(failed),
            "unanswered": sum(not line.code for line in lines),
            "failures": [(kind, n, examples[kind]) for kind, n in Counter(r.kind for r in failed).most_common(3)],
        })  # fmt: skip
    return summaries
