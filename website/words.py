"""What the website itself says, in English and in Chinese."""

from gpulab.language.choice import is_chinese

_WORDS = {
    "start": ("Start here", "从这里开始"),
    "appendices": ("Appendices", "附录"),
    "manual": ("Manual", "手册"),
    "other language": ("中文", "English"),
    "english only": ("This page is in English only.", "本页只有英文版。"),
    "how to run": ("How to run this page", "如何运行本页"),
    "run a notebook": (
        "This page shows a notebook's stored outputs, made on a CPU. Times come from recorded runs, which name their "
        "device. To run it and check your answers, start JupyterLab in the course's folder and open `{file}`.",
        "本页显示的是 notebook 中保存的输出，在 CPU 上生成；其中的耗时来自预先录制的运行，均注明了所用设备。"
        "要亲自运行并检查答案，请在课程目录中启动 JupyterLab，然后打开 `{file}`。",
    ),
    "run commands": (
        "This page is `{file}` in the course's folder. Run its commands in a terminal there.",
        "本页对应课程目录中的 `{file}`。页面中的命令请在该目录下的终端里运行。",
    ),
    "start jupyter": (
        "- On [Radeon Cloud]({cloud}) or another AMD machine, run `source ./activate-rocm.sh`, then `jupyter lab`. "
        "On Radeon Cloud, reload the JupyterLab that is already open.\n"
        "- On [any other machine]({setup}), run `uv run jupyter lab`. You need no GPU.",
        "- 在 [Radeon Cloud]({cloud}) 或其他 AMD 机器上：先运行 `source ./activate-rocm.sh`，再运行 `jupyter lab`。"
        "在 Radeon Cloud 上，刷新已经打开的 JupyterLab 即可。\n"
        "- 在[其他机器]({setup})上：运行 `uv run jupyter lab`，不需要 GPU。",
    ),
    "start a terminal": (
        "- On [Radeon Cloud]({cloud}) or another AMD machine, first run `source ./activate-rocm.sh`.\n"
        "- On [any other machine]({setup}), put `uv run` before a `gpulab` command.",
        "- 在 [Radeon Cloud]({cloud}) 或其他 AMD 机器上：先运行 `source ./activate-rocm.sh`。\n"
        "- 在[其他机器]({setup})上：在 `gpulab` 命令前加上 `uv run`。",
    ),
    "hint": ("Hint {number} of {count}", "提示 {number}/{count}"),
    "solution": ("Solution", "参考答案"),
    "some frames": (
        "This page holds {stored} of the {all} settings, near the first one. Run the notebook to try them all.",
        "全部 {all} 种设置中，本页保存了初始设置附近的 {stored} 种。运行 notebook 可以尝试所有设置。",
    ),
    "one at a time": (" Moving one control resets the others.", "调整一个控件时，其他控件会回到初始值。"),
    "previous": ("Previous", "上一个"),
    "next": ("Next", "下一个"),
    "found": ("Sections found: ", "找到的小节数："),
    "nothing found": ("Nothing was found. Try fewer words, or other ones.", "没有找到结果。请减少或更换关键词。"),
}


def say(name: str, **values: object) -> str:
    return _WORDS[name][is_chinese()].format(**values)
