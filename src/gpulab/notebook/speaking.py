"""Makes a Chinese notebook speak Chinese. Its code is the English notebook's, so its `print` is redirected."""

import ast
import os
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from gpulab.language.choice import CHINESE, EDITION, TWIN_MARK, is_chinese
from gpulab.language.translating import say

_SAY = "_gpulab_say"


class Speaking(ast.NodeTransformer):
    """A twin is known by its file's name, or else by a comment in its first cell."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.shell = shell
        request: Any = getattr(shell, "parent_header", None) or {}  # the cell that is loading the course
        self.look_at(request.get("content", {}).get("code", ""))
        if f".{EDITION}." in os.path.basename(os.environ.get("JPY_SESSION_NAME", "")):
            self.look_at(TWIN_MARK)
        shell.events.register("pre_run_cell", lambda info: self.look_at(info.raw_cell or ""))
        shell.ast_transformers.append(self)

    def look_at(self, cell: str) -> None:
        if TWIN_MARK in cell:
            os.environ["GPULAB_LANG"] = CHINESE

    def visit_Module(self, node: ast.Module) -> ast.AST:
        return self.generic_visit(node) if is_chinese() else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node if node.decorator_list else self.generic_visit(node)  # a Triton kernel keeps its own print

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_print = isinstance(node.func, ast.Name) and node.func.id == "print" and "print" not in self.shell.user_ns
        if is_print and all(keyword.arg in ("sep", "end", "flush") for keyword in node.keywords):
            self.shell.user_ns[_SAY] = say
            node.func = ast.copy_location(ast.Name(_SAY, ast.Load()), node.func)
        return self.generic_visit(node)
