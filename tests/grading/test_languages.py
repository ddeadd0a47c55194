"""A learner's edition changes no mark, and the instructor's language changes only the pages."""

import json
import re

import pytest

import gpulab
from gpulab.grading.similarity import near_copies

LESSON = "part0-intro/02-first-kernel/02-first-kernel.zh-CN.ipynb"


def worked(root, printed, **answers):
    notebook = json.loads((root / LESSON).read_text())
    for cell in notebook["cells"]:
        for name, text in answers.items():
            if "".join(cell["source"]).startswith(f"%%exercise {name}\n"):
                cell["source"] = f"%%exercise {name}\n{text}"
    notebook["cells"].append({"cell_type": "code", "source": "%student", "outputs": [{"text": printed}]})
    return json.dumps(notebook)


def test_a_chinese_notebook_is_graded_and_gets_chinese_feedback(desk, root, monkeypatch):
    monkeypatch.delenv("GPULAB_COURSE", raising=False)
    add, bias = (gpulab.find_exercise(name) for name in ("vector-add", "add-bias"))
    wrong = bias.solution.read_text().replace("bias[col]", "bias[row]")
    answers = {"vector-add": f"// 我的答案\n{add.solution.read_text()}", "add-bias": wrong}
    monkeypatch.setenv("GPULAB_LANG", "zh")
    desk.put("作业.ipynb", worked(root, "你的学号是 2027001。\n", **answers))
    assert desk.scores() == {"2027001": 10}
    page, marks = desk.feedback("2027001"), (desk.out / "grades.csv").read_bytes()
    assert 'lang="zh-CN"' in page and "作业反馈" in page and "全班成绩" in (desk.out / "index.html").read_text()
    assert not re.search(
        r"(?:\b[a-z]+ ){4}", re.sub(r'(?s)<(style|pre class="code").*?</(style|pre)>|<.*?>', "\n", page)
    )

    monkeypatch.setenv("GPULAB_LANG", "en")
    assert desk.scores() == {"2027001": 10} and (desk.out / "grades.csv").read_bytes() == marks
    assert "points so far" in desk.feedback("2027001")


@pytest.mark.parametrize("name", ["add-bias", "triton-softmax"])
def test_our_own_chinese_comments_are_nobodys_words(name):
    exercise = gpulab.find_exercise(name)
    starters, solutions = map(exercise.in_both_languages, (exercise.starter, exercise.solution))
    assert starters[0] != starters[1] and all(map(exercise.is_untouched, starters))
    for texts in (starters, solutions):
        english, chinese = (near_copies(exercise, {"1": f"{text}\nx", "2": f"{text}\nx"}) for text in texts)
        assert english == chinese
