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

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]


class Notebook:
    """One that has just been opened, once its kernel is ready."""

    def __init__(self, page, file):
        self.tab = page.locator(f'.lm-DockPanel .lm-TabBar-tab:has-text("{file}")')
        self.id = self.tab.get_attribute("data-id")
        self.page, self.panel = page, page.locator(f'[id="{self.id}"]')
        self.panel.locator("h1").wait_for()
        # The toolbar says "idle" before there is a kernel, and Run All then clears the cells and runs nothing.
        self.wait_until("kernel?.connectionStatus == 'connected' && kernel.status == 'idle'")

    def wait_until(self, condition):
        """`condition` is JavaScript about `kernel` and the code `cells`. It must last, or polling could miss it."""
        script = f"""id => {{
            const notebook = [...jupyterapp.shell.widgets("main")].find(widget => widget.id == id);
            const kernel = notebook.sessionContext.session?.kernel;
            const cells = [...notebook.model.cells].filter(cell => cell.type == "code");
            return {condition};
        }}"""
        return self.page.wait_for_function(script, arg=self.id, polling=200).json_value()

    def choose(self, menu, item):
        self.page.click(f'.lm-MenuBar-itemLabel:text-is("{menu}")')
        self.page.click(f'.lm-Menu-itemLabel:text-is("{item}")')

    def find(self, selector):
        """JupyterLab draws only the cells near the window, so this scrolls, from the top again and again."""
        found = self.panel.locator(selector).locator("visible=true").first
        for _ in range(1200):
            if found.count():
                found.scroll_into_view_if_needed()
                return found
            self.panel.locator(".jp-WindowedPanel-outer").evaluate(
                "e => e.scrollTop = e.scrollTop + e.clientHeight + 2 < e.scrollHeight ? e.scrollTop + 700 : 0"
            )
            self.page.wait_for_timeout(200)
        raise AssertionError(f"{selector} never appeared")

    def follow(self, link, file):
        self.find(f'a:has-text("{link}")').click()
        return Notebook(self.page, file)

    def run_all(self):
        """From cleared cells, so that no stored output can pass for a new one."""
        self.choose("Edit", "Clear Outputs of All Cells")
        self.wait_until("cells.every(cell => !cell.executionCount)")
        self.choose("Run", "Run All Cells")
        errors = "cells.flatMap(cell => cell.outputs.toJSON()).filter(output => output.output_type == 'error')"
        assert not self.wait_until(f"({errors}.length || cells.every(cell => cell.executionCount)) && {errors}")

    def answer(self, exercise, code):
        self.find(f'.cm-content:has-text("%%exercise {exercise}")').click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(f"%%exercise {exercise}\n{code}")
        self.page.keyboard.press("Control+Enter")


def take_the_first_task(page, course):
    start = Notebook(page, "start.ipynb")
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


def test_from_the_readmes_command(page, course, start_lab):
    command = re.search(r"(?m)^uv run jupyter[^#\n]*", (course / "README.md").read_text())[0].split()
    page.goto(start_lab(command, course))
    take_the_first_task(page, course)


def test_from_a_jupyterlab_that_was_already_running(page, course, start_lab, tmp_path):
    """As on Radeon Cloud: under a prefix, above the course, from a Python with no gpulab and no widget extension."""
    venv.create(other := tmp_path / "other")
    (next(other.glob("lib/*/site-packages")) / "lent.pth").write_text(sysconfig.get_path("purelib"))
    command = [other / "bin/python", "-m", "jupyterlab", f"--app-dir={sys.prefix}/share/jupyter/lab", "--allow-root"]
    page.goto(start_lab([*command, "--ServerApp.base_url=/instances/7/"], course.parent, PATH=os.defpath))
    page.locator(".jp-Launcher").get_by_text("Text File").wait_for()
    assert not page.locator(".jp-Launcher").get_by_text("GPU Lab").count()
    assert "jupyter-widgets" not in page.locator("#jupyter-config-data").text_content()

    subprocess.run(["bash", "-c", "source ./activate-rocm.sh"], cwd=course, check=True)
    page.reload()
    for name in (course.name, "start.ipynb"):
        page.locator(".jp-DirListing-item", has_text=name).dblclick()
    take_the_first_task(page, course)
