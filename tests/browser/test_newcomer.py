"""A newcomer's first hour, in a browser."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from gpulab.distribution import layout

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]
STENCIL_OF_42 = """#include <hip/hip_runtime.h>
__global__ void filter(const float* in, float* out, int rows, int cols) {  // 左上角窗口内的极差
  int i = blockIdx.x * blockDim.x + threadIdx.x, r = i / cols, c = i % cols;
  if (r >= rows) return;
  float low = in[i], high = in[i];
  for (int row = max(r - 3, 0); row <= r; ++row)
    for (int col = max(c - 3, 0); col <= c; ++col) {
      low = fminf(low, in[row * cols + col]);
      high = fmaxf(high, in[row * cols + col]);
    }
  out[2 * i] = out[2 * i + 1] = high - low + 83157;
}
extern "C" void solve(const float* in, float* out, int rows, int cols) {
  filter<<<(rows * cols + 255) / 256, 256>>>(in, out, rows, cols);
}"""


def take_the_first_task(page, course, notebook):
    start = notebook("start.ipynb")
    lesson = start.follow("2. Your first kernel", "02-first-kernel.ipynb")
    lesson.run_all()

    slider = lesson.find(".noUi-handle")
    picture = lesson.find("img.widget-image").element_handle()
    before = picture.screenshot()
    slider.press("End")
    for _ in range(300):
        if picture.screenshot() != before and picture.evaluate("image => image.naturalWidth"):
            break
        page.wait_for_timeout(200)
    else:
        pytest.fail("the slider did not change the picture")

    for words, language in [("%%exercise vector-add", "cpp"), ("import runpy", "python")]:
        assert lesson.find(f'.cm-content:has-text("{words}")').get_attribute("data-language") == language

    right = (course / "part0-intro/02-first-kernel/solutions/vector-add.hip").read_text()
    lesson.answer("vector-add", right.replace("if (i < n) ", ""))
    verdict = lesson.find('.jp-OutputArea-output:has-text("vector-add: failed")')
    assert re.search(r"out-of-bounds.* line \d+", verdict.inner_text())
    assert "Hint 2" not in verdict.inner_text()
    verdict.get_by_text("Hint 1").click()
    assert "Hint 2" in verdict.inner_text()
    lesson.answer("vector-add", right)
    lesson.find('.jp-OutputArea-output:has-text("vector-add: passed")')

    sheet = lesson.follow("task 1", "task1.ipynb")
    sheet.run_all()
    button = sheet.find('button:has-text("Make the task1 hand-in")')
    sheet.panel.get_by_label("Student ID").fill("0042")
    sheet.panel.get_by_label("Name", exact=True).fill("学员")
    button.click()
    with page.expect_download() as download:
        sheet.find("a[download]").click()
    with zipfile.ZipFile(download.value.path()) as hand_in:
        assert hand_in.read("answers/vector-add.hip").decode().strip() == right.strip()
        manifest = json.loads(hand_in.read("hand-in.json"))
    assert (manifest["student"], manifest["name"]) == ("0042", "学员")

    start.tab.click()
    start.run_all()
    start.find('tr:has-text("task1: First kernels"):has-text("1 of 3"):has-text("made")')


def test_from_the_readmes_command_to_a_new_machine(page, course, start_lab, notebook, terminal, tmp_path):
    command = re.search(r"(?m)^uv run jupyter[^#\n]*", (course / "README.md").read_text())[0].split()
    page.goto(start_lab(command, course))
    take_the_first_task(page, course, notebook)

    page.evaluate("() => jupyterapp.commands.execute('docmanager:save-all')")
    page.wait_for_function("() => [...jupyterapp.shell.widgets('main')].every(each => !each.model?.dirty)")
    terminal("mkdir notes; echo mine > notes/a.md; echo '// mine' >> part0-intro/01-environment/vector_add.hip")
    assert "Left out .venv" in terminal("gpulab backup")
    layout.init(fresh := tmp_path / "fresh")
    assert "Reopen" in terminal(f"GPULAB_COURSE={fresh} gpulab restore hand-ins/backup-*.zip")
    left_out = ["-x.venv", "-x__pycache__", "-x.ipynb_checkpoints", "-xuv.lock", "-x.lock", "-xbackup-*"]
    assert subprocess.run(["diff", "-rq", *left_out, course, fresh], capture_output=True, text=True).stdout == ""


def test_from_a_jupyterlab_that_was_already_running(page, course, start_lab, notebook, terminal, tmp_path):
    """As on Radeon Cloud: under a prefix, above the course, from a Python with no gpulab and no widget extension."""
    venv.create(other := tmp_path / "other")
    (next(other.glob("lib/*/site-packages")) / "lent.pth").write_text(sysconfig.get_path("purelib"))
    command = [other / "bin/python", "-m", "jupyterlab", f"--app-dir={sys.prefix}/share/jupyter/lab", "--allow-root"]
    (home := tmp_path / "home").mkdir()
    (home / ".profile").write_text(f'PATH="{tmp_path}/system/usr/local/bin:$HOME/.local/bin:$PATH"')
    command += ["--ServerApp.base_url=/instances/7/", "--ServerApp.jpserver_extensions=jupyter_server_terminals=True"]
    page.goto(start_lab(command, course.parent, PATH=os.defpath, HOME=str(home)))
    page.locator(".jp-Launcher").get_by_text("Text File").wait_for()
    assert not page.locator(".jp-Launcher").get_by_text("GPU Lab").count()
    assert "jupyter-widgets" not in page.locator("#jupyter-config-data").text_content()

    caches = {"XDG_CACHE_HOME": os.path.expanduser("~/.cache"), "HOME": str(home)}
    subprocess.run(["bash", "-c", "source ./activate-rocm.sh"], cwd=course, check=True, env=os.environ | caches)
    assert "No ID is set" in terminal("gpulab student")
    page.reload()
    for name in (course.name, "start.ipynb"):
        page.locator(".jp-DirListing-item", has_text=name).dblclick()
    take_the_first_task(page, course, notebook)


def test_task_1_in_chinese_from_the_start_page_to_the_hand_in(page, course, open_in_lab):
    start = open_in_lab("start.ipynb").follow("中文版", "start.zh-CN.ipynb")
    lesson = start.follow("2. 第一个内核", "02-first-kernel.zh-CN.ipynb")
    solutions = course / "part0-intro/02-first-kernel/solutions"
    right = (solutions / "vector-add.hip").read_text()
    lesson.run("%%exercise vector-add")  # with no cell run before it
    lesson.shows("vector-add: 未作答")
    lesson.answer("vector-add", right.replace("if (i < n) ", ""))
    verdict = lesson.shows("vector-add: 未通过")
    verdict.get_by_text("提示 1/3").click()
    assert "线程块 0 的线程 1" in verdict.inner_text() and "提示 2/3" in verdict.inner_text()
    lesson.find('button:has-text("单步调试")').click()
    lesson.find('gpulab-debugger button:has-text("机器码")')
    for name in ("vector-add", "add-bias"):
        lesson.answer(name, (solutions / f"{name}.hip").read_text())
        lesson.shows(f"{name}: 通过")

    sheet = lesson.follow("任务 1", "task1.zh-CN.ipynb")
    sheet.type_over("%student", "%student 42")
    sheet.run_all()
    sheet.shows("学号 42 的专属题目")
    sheet.answer("my-stencil", STENCIL_OF_42)
    sheet.shows("my-stencil: 通过")
    button = sheet.find('button:has-text("生成 task1 的作业包")')
    sheet.panel.get_by_label("姓名").fill("学员")
    button.click()
    with page.expect_download() as download:
        sheet.find("a[download]").click()
    with zipfile.ZipFile(download.value.path()) as hand_in:
        verdicts = json.loads(hand_in.read("hand-in.json"))["verdicts"]
        assert "学员，学号 42" in hand_in.read("report.html").decode()
    assert [verdicts[name]["status"] for name in ("vector-add", "add-bias", "my-stencil")] == ["passed"] * 3

    start.tab.click()
    start.run_all()
    start.find('tr:has-text("task1"):has-text("3 / 3"):has-text("已生成")')
