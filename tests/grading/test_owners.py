"""Whose a file is, and which of a student's files counts."""

import json
import os
import zipfile

import pytest

from gpulab.grading.roster import Roster, Student

pytestmark = pytest.mark.usefixtures("course")
WRONG = "def solve(x): return 1"


def notebook(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": text} for text in sources]})


@pytest.mark.parametrize(
    ("origin", "owner"),
    [
        ("Li Ming_88231_assignsubmission_file/upload (2).zip", "0011"),
        ("2027-03-11/Li Ming Hui/work.ipynb", "0002"),
        ("limminghui/minghuili_LATE_5_6_work.ipynb", "0002"),
        ("学员甲乙第一次作业.ipynb", "20270004"),
        ("20270003-学员甲.zip/学员甲乙的建议.ipynb", "20270003"),
        ("11_work.ipynb", "0011"),
        ("work 0011.ipynb", "0011"),
    ],
)
def test_a_path_names_one_student(origin, owner):
    names = {"0011": "Li Ming", "0002": "Ming Hui Li", "20270003": "学员甲", "20270004": "学员甲乙"}
    assert [each.id for each in Roster(tuple(map(Student, names, names.values()))).named_in(origin)] == [owner]


def test_a_lessons_number_is_no_students(course, desk, tmp_path):
    (course / "one").rename(course / "11-one")
    (course / "course.toml").write_text((course / "course.toml").read_text().replace('["one"]', '["11-one"]'))
    (roster := tmp_path / "roster.csv").write_text("id,name\n11,Learner A\n12,Learner B\n")
    desk.zip("Learner B.zip", {"11-one.ipynb": notebook(f"%%exercise double\n{desk.DOUBLE}")})
    assert desk.scores(roster=roster) == {"11": 0, "12": 10}


def test_without_a_roster_an_export_is_not_one_student(desk):
    answers = {"first/one.ipynb": desk.DOUBLE, "second/one.ipynb": WRONG, "2027001-学员/one.ipynb": desk.DOUBLE}
    desk.zip("GPU101-55501.zip", {name: notebook(f"%%exercise double\n{code}") for name, code in answers.items()})
    assert desk.scores() == {"2027001": 10, "GPU101-55501.zip/first": 10, "GPU101-55501.zip/second": 0}


@pytest.mark.parametrize("prefix", ["Learner A/", "learnera_99123_4_"])
def test_one_notebook_gives_the_id_of_those_beside_it(desk, prefix):
    sheet = notebook("%student 42", f"%%exercise mine\n{desk.own_answer('42')}")
    lesson = notebook(f"%%exercise double\n{desk.DOUBLE}")
    desk.zip("all.zip", {f"{prefix}sheet.ipynb": sheet, f"{prefix}one.ipynb": lesson, "other/one.ipynb": lesson})
    assert desk.scores() == {"42": 30, "all.zip/other": 10}


def test_a_number_that_the_class_shares_is_nobodys_id(desk):
    desk.hand_in("a", {}, file="GPU101 a.zip")
    for name in "bc":
        (desk.inbox / f"GPU101 {name}.ipynb").write_text(notebook(f"%%exercise double\n{desk.DOUBLE}"))
    assert desk.scores() == {"a": 0, "GPU101 b": 10, "GPU101 c": 10}


def test_a_refused_file_beside_a_hand_in_is_reviewed_unless_it_is_a_picture(desk):
    for student, name, data in (("2027001", "more.rar", b"Rar!\x1a"), ("2027002", "screen.png", b"")):
        desk.hand_in(student, {})
        (desk.inbox / f"{student}-{name}").write_bytes(data)
    first, second = desk.grade().values()
    assert first["status"] == "needs review" and "unpack it" in first["note"]
    assert (second["status"], second["note"]) == ("graded", "")


def test_one_id_under_two_names_is_reviewed_and_lost_zeros_are_not(desk):
    desk.hand_in("7", file="a.zip", name="Learner A")
    desk.hand_in("7", {}, file="b.zip", name="Learner B")
    desk.hand_in("008", name="Learner C")
    desk.hand_in("8", {}, "task2", name="Learner C")
    rows = desk.grade()
    assert rows["7", "task1"]["status"] == "needs review" and "Learner A" in rows["7", "task1"]["note"]
    assert {student for student, _ in rows} == {"7", "008"}


def test_names_in_gbk_stay_apart(desk):
    for student, name in (("a", "张三"), ("b", "李四")):
        desk.hand_in(student).rename(desk.inbox / os.fsdecode(f"{name}.zip".encode("gbk")))
    assert desk.scores() == {"a": 30, "b": 30} and "张三.zip" in desk.pages()


def test_files_that_were_downloaded_together_are_ordered_as_they_were_made(desk):
    desk.hand_in("a", file="a (1).zip", arrived="2027-02-28T00:00:01+08:00", made="2027-02-27T10:00:00+00:00")
    desk.hand_in("a", {}, file="a.zip", arrived="2027-02-28T00:00:02+08:00", made="2027-02-27T15:00:00+08:00")
    (stale := desk.inbox / "sheet.ipynb").write_text(notebook("%student a", f"%%exercise double\n{WRONG}"))
    desk.date(stale, "2027-02-28T00:00:03+08:00")
    assert desk.scores() == {"a": 30}


def test_a_hand_in_that_loses_by_its_files_date_is_reviewed(desk):
    desk.hand_in("a", {}, file="first.zip")
    desk.hand_in("a", file="second.zip", arrived="2027-03-03T00:00+08:00")
    (row,) = desk.grade().values()
    assert (row["score"], row["status"]) == ("0", "needs review") and "second.zip" in row["note"]


def test_a_students_times_go_to_their_hand_ins_in_order(desk, tmp_path):
    desk.hand_in("a", file="x.zip", made="2027-02-20T00:00:00+00:00")
    desk.hand_in("a", file="b.zip", made="2027-03-04T00:00:00+00:00")
    (times := tmp_path / "times.csv").write_text("student,arrived\na,2027-03-05 10:00\na,2027-02-21 10:00\n")
    assert desk.scores(arrivals=times) == {"a": 30}


def test_one_tasks_times_do_not_make_another_late(desk, tmp_path):
    desk.hand_in("a")
    desk.hand_in("a", {}, "task2")
    (times := tmp_path / "times.csv").write_text("student,arrived\na,2027-03-05 10:00\n")
    assert desk.grade(arrivals=times)["a", "task1"]["score"] == "30"
    assert "column `task`" in desk.graded.warnings[0]


def test_an_unpacked_hand_in_hides_no_neighbour(desk):
    with zipfile.ZipFile(packed := desk.hand_in("a")) as archive:
        archive.extractall(desk.inbox)
    packed.unlink()
    desk.hand_in("b", file="b/WORK.ZIP")
    (desk.inbox / "c.ipynb").write_text(notebook("%student c", f"%%exercise double\n{desk.DOUBLE}"))
    assert {student for student, _ in desk.grade()} == {"a", "b", "c"}


def test_in_a_copy_of_the_course_only_the_learners_answers_count(desk):
    course = {"one/exercises.py": "", "one/solutions/mine.py": WRONG, "one/solutions/double.py": desk.DOUBLE}
    desk.zip("2027001.zip", {"answers/mine.py": desk.own_answer("2027001"), **course})
    assert desk.scores() == {"2027001": 20}
