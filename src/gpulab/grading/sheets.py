"""Reads an instructor's table, CSV or xlsx, by its headings; and writes cells that cannot become formulas."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import Any

import dateutil.parser

from gpulab.errors import GpulabError
from gpulab.files import decode, read_bytes, write_whole
from gpulab.grading.archives import is_zip
from gpulab.grading.rubric import moment

ID_HEADINGS = (
    "student id|student number|student no|sid|sis user id|id number|matriculation number|学号|學號|学生学号|学生编号|"
    "学生id|学籍号|学工号|id|编号|student|user id|username|用户名"
)
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Entry:
    """One row."""

    place: str
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def refuse(self, column: str, why: str) -> GpulabError:
        return GpulabError(f"{self.place}: {column} is {self[column]!r}, {why}.")

    def student(self) -> str:
        if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", self["student"]):
            raise self.refuse("student", "an ID that a spreadsheet has rounded. Format that column as text")
        return re.sub(r"^(\d+)[.,]0+$", r"\1", self["student"])

    def number(self, column: str) -> float | None:
        text = unicodedata.normalize("NFKC", self[column]).replace("−", "-")
        if text and not re.fullmatch(r"[-+]?(\d+|\d*\.\d+|\d+,\d\d?)([eE][-+]?\d\d?)?", text):
            raise self.refuse(column, "which is not a number")
        return float(text.replace(",", ".")) if text else None

    def time(self, column: str) -> datetime | None:
        if not self[column]:
            return None
        text = re.sub(r"(UTC|GMT)(?=[-+])|日", " ", re.sub("[年月]", "-", unicodedata.normalize("NFKC", self[column])))
        try:
            # Whatever is left out or could be either way round makes these two differ.
            orders = (False, False) if re.match(r"\d{4}", text) else (False, True)
            with warnings.catch_warnings(action="error"):  # of a zone's name that it does not know
                one, other = (
                    dateutil.parser.parse(text, default=datetime(2000 + n, 1 + n, 1 + n), dayfirst=order)
                    for n, order in enumerate(orders)
                )
            if one == other:
                return moment(one if ":" in text else one.date())
        except (ValueError, OverflowError, Warning):
            pass
        raise self.refuse(column, "which is no date that can be read just one way. Write it as 2027-03-14 18:30")


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading)).casefold()


def read_table(path: Path, headings: Mapping[str, str], needed: Sequence[str]) -> tuple[list[Entry], str]:
    """The rows, and the text above the headings. `headings` gives each column's names, best first, between bars."""
    best: tuple[list[list[str]], int, dict[str, int]] | None = None
    for rows in _readings(path):
        for number, row in enumerate(rows[:_TITLE_ROWS]):
            columns = _columns(row, headings)
            if all(name in columns for name in needed) and len(columns) > (len(best[2]) if best else 0):
                best = rows, number, columns
    if not best:
        wanted = "; and ".join(" or ".join(headings[name].split("|")[:2]) for name in needed)
        raise GpulabError(f"{path} has no row of headings with: {wanted}.")
    rows, first, columns = best
    entries = [
        Entry(f"{path}, row {number}", {name: row[index] for name, index in columns.items() if index < len(row)})
        for number, row in enumerate(rows[first + 1 :], first + 2)
        if any(row) and row != rows[first]
    ]
    return entries, " ".join(cell for row in rows[:first] for cell in row)


def _columns(row: Sequence[str], headings: Mapping[str, str]) -> dict[str, int]:
    # A heading may be in two languages, or carry a remark: "学号 (Student ID)".
    keys = [{_key(cell), *map(_key, re.split(r"[/(（\n]|(?<=[^\x00-\x7f])\s*(?=[A-Za-z])", cell))} for cell in row]  # noqa: RUF001
    found: dict[str, int] = {}
    for column, names in headings.items():
        places = (i for name in names.split("|") for i, cell in enumerate(keys) if _key(name) in cell)
        if (index := next((i for i in places if i not in found.values()), None)) is not None:
            found[column] = index
    return found


def _readings(path: Path) -> Iterator[list[list[str]]]:
    """The rows of each sheet of a workbook, or of a text with each usual separator."""
    data = read_bytes(path)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise GpulabError(f"{path} is in Excel's old format, or has a password. Save it as .xlsx or CSV.")
    if is_zip(data):
        for sheet in open_workbook(path, data_only=True):
            yield [[_cell_text(cell) for cell in row] for row in sheet.iter_rows()]
        return
    text = decode(data).rstrip("\x1a")
    for separator in ",;\t|\uff0c ":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise GpulabError(f"{path} is not a CSV table: {error}.") from None
        yield [[re.sub(r"^'|^=\"(.*)\"$", r"\1", cell.strip()) for cell in row] for row in rows]


def open_workbook(path: Path, data_only: bool = False) -> Any:
    import openpyxl

    try:
        return openpyxl.load_workbook(io.BytesIO(read_bytes(path)), data_only=data_only)
    except Exception as error:  # whatever its zip and XML readers raise
        raise GpulabError(f"{path} is not a workbook that can be read ({error}). Save it as .xlsx or CSV.") from None


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float) and value == int(value) and abs(value) < 1e15:
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else f"{value:.14E}" if isinstance(value, int) else str(value).strip()


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _harmless(text: str) -> str:
    """Excel may split at semicolons, whatever the file uses, so what follows one is a cell's start too."""
    return re.sub(r"(^|;)\s*(?=\"*[-+=@\uff0b\uff0d\uff1d\uff20])", r"\1'", _one_line(text))


def write_csv(path: Path, rows: Iterable[Sequence[str | float]]) -> None:
    """With the byte-order mark, without which Excel garbles Chinese."""
    text = io.StringIO()
    csv.writer(text).writerows([_harmless(c) if isinstance(c, str) else f"{c:g}" for c in row] for row in rows)
    write_whole(path, text.getvalue().encode("utf-8-sig"))


def append_row(sheet: Any, row: Sequence[str | float | None]) -> None:
    """Text stays text: an ID keeps its zeros, and nothing is a formula."""
    sheet.append([_one_line(value) if isinstance(value, str) else value for value in row])
    for cell in sheet[sheet.max_row]:
        if isinstance(cell.value, str):
            cell.data_type, cell.number_format, cell.quotePrefix = "s", "@", True


def save_workbook(path: Path, workbook: Any) -> None:
    buffer = io.BytesIO()
    workbook.save(buffer)
    write_whole(path, buffer.getvalue())
