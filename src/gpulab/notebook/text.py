"""Source files and tables in a notebook."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from IPython.display import publish_display_data

from gpulab.files import read_text
from gpulab.language.translating import Verbatim, label, translated, translated_source
from gpulab.tables import table

_FENCE = re.compile(r"(?ms)^```(c\+\+|python|yaml)\n.*?^```")


def _publish(**formats: str) -> None:
    publish_display_data({f"text/{name}": content for name, content in formats.items()})


def _for_the_reader(text: object) -> str:
    if isinstance(text, Verbatim):
        return text
    return translated(_FENCE.sub(lambda code: translated_source(code[0], is_python=code[1] != "c++"), str(text)))


def show(**formats: object) -> None:
    """One output in several forms, of which each viewer takes the best it knows: plain, markdown or html."""
    _publish(**{name: _for_the_reader(text) if name != "html" else str(text) for name, text in formats.items()})


def show_markdown(text: str) -> None:
    show(markdown=text, plain=text)


def show_source(file: str | Path) -> None:
    """Markdown, so that the highlighting follows the viewer's theme. JupyterLab does not know `cpp`."""
    path = Path(file)
    text, language = read_text(path).rstrip(), "python" if path.suffix == ".py" else "c++"
    text = translated_source(text, language == "python")
    _publish(markdown=f"`{path.name}`\n\n```{language}\n{text}\n```", plain=text)


def show_functions(*functions: Callable[..., object]) -> None:
    text = "\n\n\n".join(textwrap.dedent(inspect.getsource(function)).rstrip() for function in functions)
    text = translated_source(text, is_python=True)
    _publish(markdown=f"```python\n{text}\n```", plain=text)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    def text(cell: object) -> object:
        return f"{cell:,}" if type(cell) is int else Verbatim(label(cell)) if isinstance(cell, str) else cell

    print(table(headings, [[text(cell) for cell in row] for row in rows], left))
