import csv
import io
import re

import pytest

import gpulab


def resaved(text, delimiter, change=lambda cell: cell):
    out = io.StringIO()
    rows = [list(map(change, row)) for row in csv.reader(text.splitlines())]
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return out.getvalue().encode()


CHANGES = {
    "mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 and tabs": lambda text: resaved(text, "\t").decode().encode("utf-16"),
    "semicolons and decimal commas": lambda text: resaved(text, ";", lambda cell: cell.replace(".", ",")),
    "thousands": lambda text: resaved(text, ",", lambda cell: f"{int(cell):,}" if cell.isdigit() else cell),
    "title rows": lambda text: f"My trace,,,\n\n{text}".encode(),
    "blank rows": lambda text: text.replace("\n", "\n,,,,\n\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", ["run_kernel_trace.csv", "run_kernel_stats.csv", "counted_counter_collection.csv"])
def test_the_result_is_the_same(name, change, files, tmp_path):
    (tmp_path / name).write_bytes(CHANGES[change]((files / name).read_text()))
    assert gpulab.trace(tmp_path / name).to_json() == gpulab.trace(files / name).to_json()


@pytest.mark.parametrize(
    ("pattern", "new", "words"),
    [
        (r"91\d{14}", "9.10E+15", r"line 2: Start_Timestamp is '9\.10E\+15', so a spreadsheet has rounded it"),
        (r"91\d{14}", "9100000000000000", "rounded every timestamp"),
        ("9100000000006001", "", "line 3: End_Timestamp is empty"),
        ("9100000000006001", "17", "end comes before the start"),
        (r"(?s)\n.*", "\n", "headings and no rows"),
        (r"(?s).*", "", "is empty"),
        ("_Timestamp", "_Day", "no timings or counters"),
    ],
)
def test_what_cannot_be_trusted_is_refused(pattern, new, words, files, tmp_path):
    (tmp_path / "t.csv").write_text(re.sub(pattern, new, (files / "run_kernel_trace.csv").read_text()))
    with pytest.raises(gpulab.GpulabError, match=words):
        gpulab.trace(tmp_path / "t.csv")


@pytest.mark.parametrize(("name", "whole_rows"), [("run_kernel_trace.csv", 3), ("counted_counter_collection.csv", 5)])
def test_a_cut_anywhere_in_the_last_row_is_reported(name, whole_rows, files, tmp_path):
    text = (files / name).read_text().rstrip()
    for end in range(text.rindex("\n") + 2, len(text), 3):
        (tmp_path / name).write_text(text[:end])
        (note,) = gpulab.trace(tmp_path / name).notes
        assert "is truncated" in note and f"{whole_rows} rows" in note


def test_a_row_of_totals_is_not_taken_for_a_kernel(files, tmp_path):
    (tmp_path / "t.csv").write_text((files / "run_kernel_stats.csv").read_text() + "Total,4,13000,,,,,\n")
    with pytest.raises(gpulab.GpulabError, match="row of totals"):
        gpulab.trace(tmp_path / "t.csv")
