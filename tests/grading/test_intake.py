"""Files and rosters as they really arrive."""

import json
import shutil
import stat
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest

import gpulab
from gpulab.grading.roster import Roster, Student, read_roster
from gpulab.grading.sheets import Entry

pytestmark = pytest.mark.usefixtures("course")
CLASS = (Student("0012", "学员甲"), Student("0345", "Learner B"))


def notebook(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]})


@pytest.fixture
def roster(tmp_path):
    rows = "0012,学员甲\n0345,Learner B\n0678,Learner C\n"
    (tmp_path / "roster.csv").write_text(f"学号,姓名\n{rows}")
    return tmp_path / "roster.csv"


def test_wrapped_renamed_and_unpacked_hand_ins(desk):
    inner = [desk.hand_in(student) for student in "abcd"]
    members = {"x/作业.ZIP": inner[0].read_bytes(), "__MACOSX/x/._作业.ZIP": b"junk", "y/b": inner[1].read_bytes()}
    desk.zip("export.zip", {**members, "y/broken.zip": b"PK\x03\x04", "notes.txt": "hello"})
    shutil.unpack_archive(inner[2], desk.inbox / "unpacked")
    with zipfile.ZipFile(inner[3]) as archive:
        desk.zip("again.zip", {f"task1-d/{name}": archive.read(name) for name in archive.namelist()})
    for path in inner:
        path.unlink()
    assert desk.scores() == {"a": 30, "b": 30, "c": 30, "d": 30, "broken.zip": 0}


def test_notebooks_and_bare_answers_add_up(desk, roster):
    (desk.inbox / "学员甲_one.ipynb").write_text(notebook("print(1)", f"%%exercise double\n{desk.DOUBLE}"))
    (desk.inbox / "0012-two.ipynb").write_text(notebook(f"\n%%exercise mine\n{desk.own_answer('12')}"))
    (desk.inbox / "learnerb_991_5521_double-1.py").write_text(desk.DOUBLE)
    (desk.inbox / "lesson.ipynb").write_text(notebook("%student 678", f"%%exercise double\n{desk.DOUBLE}"))
    assert desk.scores(roster=roster) == {"0012": 30, "0345": 10, "0678": 10}


def link():
    member = zipfile.ZipInfo("answers/double.py")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"../outside.py": ""}, "leaves its folder"),
        ({"..\\outside.py": ""}, "leaves its folder"),
        ({"/outside.py": ""}, "leaves its folder"),
        ({link(): "elsewhere"}, "a link"),
        ({"big": 300 << 20}, "far too large"),
        ({"hand-in.json": "{"}, "damaged"),
        ({"hand-in.json": '{"format": 1, "task": "task1", "student": "\\ud800"}'}, "damaged"),
        ({"hand-in.json": '{"format": 1, "task": "task1", "student": 5}'}, "damaged"),
        ({"hand-in.json": '{"format": 9}'}, "newer gpulab"),
        ({"hand-in.json": '{"format": 1, "task": "task9", "student": "x"}'}, "no task 'task9'"),
        ({"screenshot.png": ""}, "holds no hand-in"),
        ({"backup.json": "{}"}, "a backup"),
        ({"x.ipynb": "[1]"}, "notebook is damaged"),
    ],
)
def test_a_bad_hand_in_gets_a_row_with_the_reason(desk, roster, members, words):
    desk.hand_in("0012", {})
    desk.zip("0345.zip", {name: bytes(data) if isinstance(data, int) else data for name, data in members.items()})
    rows = desk.grade(roster=roster)
    assert [row["status"] for row in rows.values()] == ["graded", "refused", "missing"]
    assert words in rows["0345", "task1"]["note"]


def test_who_is_who(desk, roster):
    desk.hand_in("12")  # without its zeros
    desk.hand_in("9999", name="B, Learner")  # a mistyped ID
    desk.hand_in("5555", name="Visitor")
    desk.hand_in("0012", {}, file="Learner C_assignsubmission/x.zip", arrived="2027-02-28T09:00+08:00")
    rows = {student: row for (student, _), row in desk.grade(roster=roster).items()}
    assert rows["0012"]["score"] == "30" and "that of 0678" in rows["0012"]["note"]
    assert rows["0345"]["score"] == "10" and "matched by name" in rows["0345"]["note"]
    assert rows["5555"]["note"] == "Not on the roster." and rows["0678"]["status"] == "missing"
    assert desk.grade()["0012", "task1"]["name"] == "学员甲"  # the roster is remembered


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("headings", [("序号", "姓名", "学号"), ("No.", "Full name", "Student ID")])
def test_rosters_as_text(tmp_path, encoding, separator, headings):
    rows = [("GPU 课程, 2027",), (), headings, ("1", "学员甲", "0012"), ("", "", ""), ("2", "Learner B", "'0345")]
    (path := tmp_path / "r.csv").write_bytes("\r\n".join(map(separator.join, rows)).encode(encoding))
    assert read_roster(path) == (Roster(CLASS), [])


def test_a_roster_as_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet()
    for row in (["名单"], ["学号 (Student ID)", "姓名"], ["0012", "学员甲"], [345, "Learner B"]):
        sheet.append(row)
    sheet["A4"].number_format = "0000"
    workbook.save(tmp_path / "r.xlsx")
    assert read_roster(tmp_path / "r.xlsx")[0].students == CLASS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n1,2", "no row of headings"),
        ("id,name\n", "lists no students"),
        ("id,name\n2.02E+11,A", "row 2.*rounded"),
        ("id,name\n1,A\n1,B", "row 3.*already the ID of A"),
    ],
)
def test_a_bad_roster_is_explained(tmp_path, text, words):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(gpulab.GpulabError, match=words):
        read_roster(tmp_path / "r.csv")


@pytest.mark.parametrize(
    "text",
    ["2027-03-14T18:30+08:00", "2027年3月14日 18:30 UTC+8", "Sunday, 14 March 2027, 10:30 AM UTC", "14/03/2027 10:30Z"],
)
def test_times_as_an_lms_writes_them(text):
    assert Entry("row 1", {"arrived": text}).time("arrived") == datetime(2027, 3, 14, 10, 30, tzinfo=UTC)


@pytest.mark.parametrize("text", ["03/04/2027", "14 March", "46460", "soon", "2027-03-14 18:30 XYZT"])
def test_a_time_that_could_be_misread_is_refused(text):
    with pytest.raises(gpulab.GpulabError, match="row 1: arrived"):
        Entry("row 1", {"arrived": text}).time("arrived")
