"""Finds the assertions that go with a lesson's cell. docs/writing-a-chapter.md explains them."""

import ast
import re
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().with_name("claims")
TAG = "claim:"
_WRONG = re.compile(r"\bWRONG\b|output.* is wrong|：错误|  错误  ")


def file_of(notebook: Path) -> Path:
    return FOLDER / f"{notebook.name.partition('.')[0]}.py"  # a Chinese twin has the same claims


def declared(notebook: Path) -> dict[str, list[str]]:
    """Each of its claims, with the names that the claim takes from the lesson."""
    tree = ast.parse(file_of(notebook).read_text() if file_of(notebook).exists() else "")
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"))
    return {function.name: [each.arg for each in function.args.args] for function in functions}


def tagged(cell: Any) -> list[str]:
    return [tag.removeprefix(TAG) for tag in cell["metadata"].get("tags", ()) if tag.startswith(TAG)]


def call_of(notebook: Path, claim: str) -> str:
    """Code for the lesson's kernel, which leaves the lesson's own names alone."""
    arguments = ", ".join(declared(notebook)[claim])
    return f"__import__('runpy').run_path({str(file_of(notebook))!r})[{claim!r}]({arguments})"


def wrong_results(outputs: Any) -> list[str]:
    """The lines in which `show_match` or a benchmark reports a wrong result."""
    texts = ("".join(output.get("text") or output.get("data", {}).get("text/plain", "")) for output in outputs)
    return [line for text in texts for line in text.splitlines() if _WRONG.search(line)]
