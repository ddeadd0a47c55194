"""What a Chinese reader is shown, and what stays the same in both languages."""

import io
import json
import os
import random
import re
import warnings
from collections import defaultdict

import pytest
from jupyter_client.manager import run_kernel
from matplotlib.text import Text

import gpulab
from gpulab.exercises.personal import for_student, is_personal, statement
from gpulab.hip.runtime import findings
from gpulab.language import catalogues
from gpulab.language.choice import TWIN_MARK, chosen
from gpulab.language.figures import blank_figure
from gpulab.language.sentences import FIELD, has_english
from gpulab.language.translating import label, translated
from gpulab.troubleshooting.table import known_errors

HAN = re.compile("[\u4e00-\u9fff]")
RUN_OF_ENGLISH = re.compile(r"(?:\b[a-z]{2,} ){3}[a-z]{2,}")


@pytest.fixture(autouse=True)
def in_chinese(monkeypatch, tmp_path):
    monkeypatch.setenv("GPULAB_LANG", "zh")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)


def words_of(text):
    return re.sub(r"\W", "", text)


def is_chinese_prose(text):
    return HAN.search(text) and not RUN_OF_ENGLISH.search(re.sub("`.*?`", "", text))


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({}, "en"),
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C.UTF-8"}, "en"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "zh_CN:en"}, "zh"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "GPULAB_LANG": "en"}, "en"),
        ({"GPULAB_LANG": " ZH-cn"}, "zh"),
    ],
)
def test_the_variable_comes_before_the_locale(monkeypatch, variables, language):
    monkeypatch.delenv("GPULAB_LANG")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert chosen()[0] == language


def test_the_command_stores_the_choice_and_mends_a_bad_one(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("GPULAB_LANG")
    assert "English" in cli("language").stdout and "中文" in cli("language", "zh").stdout
    assert cli("hint", "vector-add").stdout.startswith("提示 1/3：")
    refused = cli("language", "fr")
    assert refused.returncode == 2 and "'fr'" in refused.stderr
    assert json.loads(cli("language", "--json").stdout) == {"language": "zh", "chosen_by": "gpulab language"}
    assert "Hint 1" in cli("hint", "vector-add", env=os.environ | {"GPULAB_LANG": "en"}).stdout
    (tmp_path / "config/gpulab/language").write_text("klingon")
    assert cli("list").returncode == 2 and cli("language", "en").returncode == 0 and cli("list").returncode == 0


def test_a_cache_that_cannot_be_made_is_still_reported(cli, write):
    done = cli("run", write("int main() {}"), "--target=cpu", env=os.environ | {"GPULAB_CACHE": "/dev/null/cache"})
    assert done.returncode == 2 and "GPULAB_CACHE" in done.stderr and "Traceback" not in done.stderr


def test_a_verdict_is_chinese_and_what_is_stored_is_not(cli, answers):
    exercise = gpulab.find_exercise("vector-add")
    answers.mkdir()
    (answers / "vector-add.hip").write_text(exercise.solution.read_text().replace("if (i < n) ", ""))
    printed = cli("check", "vector-add", "--target", "cpu").stdout
    assert (
        "在 add 中，线程块 0 的线程 1 " in printed and "out[i] = a[i] + b[i];" in printed and not has_english(printed)
    )
    [result] = json.loads(cli("check", "vector-add", "--target", "cpu", "--json").stdout)["results"]
    assert (result["kind"], result["status"]) == ("out-of-bounds", "failed") and is_chinese_prose(result["reason"])
    assert "In add, thread 1 of block 0" in gpulab.open_answers().last_verdict(exercise)["reason"]


def test_a_compilers_words_and_a_programs_stay_as_they_are(cli, write):
    assert (
        "use of undeclared identifier 'rows'" in cli("run", write("int main() { return rows; }"), "--target=cpu").stderr
    )
    program = write('#include <cstdio>\nint main() { puts("Interrupted. 3 of 4 passed."); }')
    assert cli("run", program, "--target=cpu").stdout == "Interrupted. 3 of 4 passed.\n"


@pytest.mark.parametrize(
    "text",
    [
        "redefinition of 'rows'",
        "    for i in range(rows):",
        "for (int digit = 0; digit < DIGITS; ++digit) tally[t][digit] = 0;",
        "reference to __device__ function 'operator int' in __host__ function",
        "RuntimeError PassManager::run failed Triton gfx942",
        "row   = 0 * 2 + 1 = 1",
        "kv_head = head // group",
        "Paris is the capital of France, and the largest city in it.",
        "histogram",
        "`3 of 4 passed`",
        "3 of 4, " * 5000,
    ],
    ids=lambda text: text[:20],
)
def test_other_text_is_left_alone(root, text):
    assert translated(text, root / "part0-intro/02-first-kernel") == text


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        (
            "In squares, thread 5 of block 2 writes out[21], but out holds 21 elements.",
            "在 squares 中，线程块 2 的线程 5 写入了 out[21]，但 out 只有 21 个元素。",
        ),
        ("gemm, m = 8, on AMD Radeon PRO W7900 (32 lanes)", "gemm, m = 8，运行于 AMD Radeon PRO W7900（32 通道）"),
        ("n = 1: expected 2, got 3", "n = 1：应为 2，实际为 3"),
        ("choose, on the CPU emulator of gfx1100 (32 lanes)", "choose，运行于 gfx1100 的 CPU 模拟器（32 通道）"),
        ("line 17: reference to 'rows' is ambiguous", "line 17: reference to 'rows' is ambiguous"),
    ],
)
def test_each_clause_stays_in_its_place(english, chinese):
    assert translated(english) == chinese


def test_every_finding_keeps_its_thread_beside_its_block():
    who = "In add, thread 5 of block 2"
    fields = defaultdict(lambda: 7, who=who, accesses="reads", other_accesses="writes", element="x[3]")
    for _, what, _ in findings._WORDING.values():
        chinese = translated(what.format_map(fields))
        assert is_chinese_prose(chinese) and ("在 add 中，线程块 2 的线程 5" in chinese) == ("{who}" in what), chinese


def test_every_sentence_with_fields_gets_its_own_translation():
    """No other template takes it for its own. Two that differ only in their fields' names are one."""
    wrong = []
    for folder, paths in [
        (None, catalogues.of_the_toolkit()),
        *((path.parent, [path]) for path in catalogues.of_the_course()),
    ]:
        meanings = defaultdict(set)
        for english, chinese in (pair for path in paths for pair in catalogues.compiled(path).messages().items()):
            numbers = {field[1]: str(101 + place) for place, field in enumerate(FIELD.finditer(english))}
            if numbers and english.endswith(".") and english != chinese:
                filled = [FIELD.sub(lambda field, n=numbers: n[field[1]], text) for text in (english, chinese)]
                meanings[filled[0].replace("(s)", "s")].add(words_of(filled[1]))
        found = {english: translated(english, folder) for english in meanings}
        wrong += [pair for pair in found.items() if words_of(pair[1]) not in meanings[pair[0]]]
    assert not wrong, "\n".join(map(str, wrong))


def test_a_variable_in_a_sentence_keeps_its_name(root):
    text = "In rows, thread 3 of block 0 reads bytes[4], but bytes holds 4 elements."
    assert re.findall("[a-z]+", translated(text)) == ["rows", "bytes", "bytes"]
    assert label("passed") == "通过"


def test_any_text_comes_back_with_its_numbers():
    rng = random.Random(0)
    words = [
        "of",
        "rows",
        "3",
        "in",
        "block",
        "thread",
        "on",
        "(",
        ")",
        ",",
        ".",
        ":",
        "\n",
        "`",
        "{x}",
        "*",
        "|",
        "\\1",
    ]
    for _ in range(300):
        text = " ".join(rng.choices(words, k=rng.randint(1, 25)))
        assert translated(text).count("3") == text.count("3"), text


def test_every_title_hint_and_statement_is_chinese():
    for exercise in gpulab.all_exercises().values():
        texts = [*exercise.hints, *exercise.advice.values()]
        if is_personal(exercise):
            texts += [statement(for_student(exercise, student)) for student in (None, *map(str, range(40)))]
        for text in [exercise.title, *texts]:
            chinese = label(text, exercise.folder)
            assert is_chinese_prose(chinese) or not RUN_OF_ENGLISH.search(re.sub("`.*?`", "", text)), chinese


def test_every_known_error_is_explained_in_chinese():
    assert all(is_chinese_prose(translated(text)) for error in known_errors() for text in (error.cause, error.fix))


def test_a_figure_is_drawn_in_chinese_with_no_missing_glyph(caplog):
    axes = (figure := blank_figure(4, 2)).subplots()
    axes.barh(["passed", "failed"], [1, 2])
    axes.set_title("3 of 4 passed.", weight="bold", family="monospace")
    axes.set_xlabel("通道 $2^3$")
    with warnings.catch_warnings(action="error"):
        figure.savefig(io.BytesIO())
    assert not caplog.records and HAN.search(axes.get_title())
    assert "通过" in [text.get_text() for text in figure.findobj(Text)]


@pytest.mark.parametrize(
    ("session", "first", "is_twin"),
    [("a/b.zh-CN.ipynb", "", True), ("", TWIN_MARK, True), ("a.zh-CN.x/b.ipynb", "", False)],
)
def test_a_chinese_notebook_speaks_chinese_by_itself(root, session, first, is_twin):
    said, env = [], os.environ | {"GPULAB_LANG": "en", "JPY_SESSION_NAME": session}
    with run_kernel(cwd=str(root / "tasks/task1"), env=env) as kernel:
        for cell in (
            f'{first}\nimport runpy; _ = runpy.run_path("../../notebook_setup.py")',
            "%hint vector-add",
            "%hint nope",
        ):
            said.append([])
            kernel.execute_interactive(cell, output_hook=lambda message: said[-1].append(str(message["content"])))
    assert [bool(HAN.search("".join(each))) for each in said[1:]] == [is_twin] * 2
