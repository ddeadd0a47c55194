"""Python functions in a notebook, shown from their files, so that a lesson holds no second copy."""

import inspect
import textwrap
from collections.abc import Callable

from gpulab.notebook.text import show


def show_functions(*functions: Callable[..., object]) -> None:
    text = "\n\n\n".join(textwrap.dedent(inspect.getsource(function)).rstrip() for function in functions)
    show(markdown=f"```python\n{text}\n```", plain=text)
