"""Reads an instructor's table, CSV or xlsx, by its headings; and writes cells that cannot become formulas."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from pathlib import Path
from typing import Any

import dateutil.parser

from gpulab.errors import GpulabError
from gpulab.files import decode, read_bytes
from gpulab.grading.archives import is_zip

ID_HEADINGS = (
    "student id|student number|student no|sid|sis user id|id number|matriculation number|学号|學號|学生学号|学生编号|"
    "学生id|学籍号|学工号|id|编号|student|user id|username|用户名"
)
_TITLE_ROWS = 30
_DIGITS_OF_A_NUMBER = 15  # that a spreadsheet keeps


@dataclass(frozen=True)
class Entry:
    """One row."""

    sheet: str  # the file, and in a workbook the sheet
    row: int
    cells: Mapping[str, str]
    columns: Mapping[str, int] = field(default_factory=dict)  # from 0

    @property
    def place(self) -> str:
        return f"{self.sheet}, row {self.row}"

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def about(self, column: str, why: str) -> str:
        cell = f" (cell {cell_name(self.row, self.columns[column])})" if column in self.columns else ""
        return f"{self.place}: {column} is {self[column]!r}{cell}, {why}."

    def refuse(self, column: str, why: str) -> GpulabError:
        return GpulabError(self.about(column, why))

    def student(self, column: str = "student") -> str:
        """An ID, even if a spreadsheet wrote it as a number. It is refused if that lost a digit."""
        text = self[column]
        if scientific := re.fullmatch(r"(\d)(?:[.,](\d+))?[eE]\+(\d{1,3})", text):
            if len(decimals := scientific[2] or "") != int(scientific[3]) or len(decimals) >= _DIGITS_OF_A_NUMBER:
                raise self.refuse(column, "an ID that a spreadsheet has rounded. Format that column as text")
            return scientific[1] + decimals
        if re.fullmatch(r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:[.\s]\d{3}){2,})", text):
            return re.sub(r"\D", "", text)
        return re.sub(r"^(\d+)[.,]0+$", r"\1", text)

    def number(self, column: str) -> float | None:
        text = unicodedata.normalize("NFKC", self[column]).replace("−", "-")
        if text and not re.fullmatch(r"[-+]?(\d+|\d*\.\d+|\d+,\d\d?)([eE][-+]?\d\d?)?", text):
            raise self.refuse(
                column, "which is a percentage. Give it in points" if "%" in text else "which is not a number"
            )
        return float(text.replace(",", ".")) if text else None

    def time(self, column: str, of_a_date: time = time()) -> datetime | None:
        """With a zone only if the cell gives one. A date alone means that time of its day."""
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
                return one if ":" in text else datetime.combine(one.date(), of_a_date)
        except (ValueError, OverflowError, Warning):
            pass
        raise self.refuse(column, "which is no date that can be read just one way. Write it as 2027-03-14 18:30")


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading)).casefold()


def cell_name(row: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{row}"


@dataclass(frozen=True)
class Sheet:
    name: str  # of the file, and in a workbook of the sheet
    rows: list[list[str]]
    first: int = -1  # the row of headings, from 0
    columns: Mapping[str, int] = field(default_factory=dict)

    def with_headings(self, headings: Mapping[str, str], suffice: Callable[[Collection[str]], bool]) -> "Sheet":
        """`headings` gives each column's names, best first, between bars. The row that has the most is taken."""
        found = [(_columns(row, headings), number) for number, row in enumerate(self.rows[:_TITLE_ROWS])]
        best = max((each for each in found if suffice(each[0])), key=lambda each: len(each[0]), default=({}, -1))
        return replace(self, columns=best[0], first=best[1])

    def entries(self) -> list[Entry]:
        return [
            Entry(self.name, number, {name: row[i] for name, i in self.columns.items() if i < len(row)}, self.columns)
            for number, row in enumerate(self.rows[self.first + 1 :], self.first + 2)
            if self.columns and any(row) and row != self.rows[self.first]
        ]

    @property
    def title(self) -> str:
        return " ".join(cell for row in self.rows[: max(self.first, 0)] for cell in row)


def read_table(path: Path, headings: Mapping[str, str], needed: Sequence[str]) -> tuple[list[Entry], str]:
    """The rows of the sheet that fits best, and the text above its headings."""
    sheets = read_sheets(path, headings, lambda columns: all(name in columns for name in needed))
    best = max(sheets, key=lambda sheet: len(sheet.columns))
    if not best.columns:
        wanted = "; and ".join(" or ".join(headings[name].split("|")[:2]) for name in needed)
        raise GpulabError(f"{path} has no row of headings with: {wanted}.")
    return best.entries(), best.title


def read_sheets(path: Path, headings: Mapping[str, str], suffice: Callable[[Collection[str]], bool]) -> list[Sheet]:
    """Each sheet of a workbook; or a text, read with the separator that gives the most headings."""
    data = read_bytes(path)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise GpulabError(f"{path} is in Excel's old format, or has a password. Save it as .xlsx or CSV.")
    if is_zip(data):
        return [
            Sheet(
                f"{path}, sheet {sheet.title}", [list(map(_cell_text, row)) for row in sheet.iter_rows()]
            ).with_headings(headings, suffice)
            for sheet in open_workbook(path, data_only=True)
        ]
    readings = (Sheet(str(path), rows).with_headings(headings, suffice) for rows in _readings(path, decode(data)))
    return [max(readings, key=lambda sheet: len(sheet.columns))]


def _columns(row: Sequence[str], headings: Mapping[str, str]) -> dict[str, int]:
    # A heading may be in two languages, or carry a remark: "学号 (Student ID)".
    keys = [{_key(cell), *map(_key, re.split(r"[/(（\n]|(?<=[^\x00-\x7f])\s*(?=[A-Za-z])", cell))} for cell in row]
    found: dict[str, int] = {}
    for column, names in headings.items():
        places = (i for name in names.split("|") for i, cell in enumerate(keys) if _key(name) in cell)
        if (index := next((i for i in places if i not in found.values()), None)) is not None:
            found[column] = index
    return found


def _readings(path: Path, text: str) -> Iterator[list[list[str]]]:
    text = text.rstrip("\x1a")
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
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{100 * value:g}%"
    if type(value) in (int, float) and value == int(value) and abs(value) < 1e15:
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else f"{value:.14E}" if type(value) is int else str(value).strip()


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _harmless(text: str) -> str:
    """Excel may split at semicolons, whatever the file uses, so what follows one is a cell's start too."""
    return re.sub(r"(^|;)\s*(?=\"*[-+=@\uff0b\uff0d\uff1d\uff20])", r"\1'", _one_line(text))


def csv_bytes(rows: Iterable[Sequence[str | float]]) -> bytes:
    """With the byte-order mark, without which Excel garbles Chinese."""
    text = io.StringIO()
    csv.writer(text).writerows([_harmless(c) if isinstance(c, str) else f"{c:g}" for c in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def append_rows(sheet: Any, rows: Iterable[Sequence[str | float | None]]) -> None:
    """Below the last row that holds anything. Text stays text: an ID keeps its zeros, and nothing is a formula."""
    filled = [number for number, row in enumerate(sheet.iter_rows(values_only=True), 1) if set(row) != {None}]
    for number, row in enumerate(rows, max(filled, default=0) + 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, (_one_line(value) or None) if isinstance(value, str) else value)
            if isinstance(value, str):
                cell.number_format = "@"
            if isinstance(cell.value, str):
                cell.data_type, cell.quotePrefix = "s", True


def add_sheet(workbook: Any, name: str, widths: Mapping[str, int], title: str = "") -> Any:
    """With its headings in bold, and kept in view."""
    from openpyxl.styles import Font

    sheet = workbook.create_sheet(name)
    append_rows(sheet, [[title], list(widths)] if title else [list(widths)])
    for cell, width in zip(sheet[sheet.max_row], widths.values(), strict=True):
        cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), width
    sheet.freeze_panes = f"C{sheet.max_row + 1}"
    return sheet


def new_workbook() -> Any:
    import openpyxl

    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    return workbook


def workbook_bytes(workbook: Any) -> bytes:
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()
