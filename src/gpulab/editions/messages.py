"""Finds the sentences that Python code can show, as templates. The code needs no marks, so none can be forgotten."""

import ast
import re
from collections.abc import Iterator
from itertools import product

from gpulab.language.sentences import FIELD, has_english, sentences, without_code

_MOST_CONDITIONS = 3
_FORMAT_FIELD = re.compile(r"(?<!\$)\{(\w*)(?:![rs])?(?::[^{} ]*)?\}")
_TAG = re.compile(r"</?(?:a|b|br|details|div|i|li|p|pre|small|span|summary|ul)\b[^<>]*>")
_CODE = re.compile(
    r"[;{]$|^(?:#include|#define|import |from \w+ import|def |extern |const |(?:SELECT|select) )|\\[sdwb]|\(\?|\w\|\w"
    r"|[a-z]-[a-z]+:[\w.]+;|^-+\w|^[%@]\S* = "
)
# Their arguments are never shown.
_SILENT_CALLS = {"Mistake", "Path", "getattr", "hasattr", "get", "startswith", "endswith", "public_names", "glob"}
_SILENT_CALLS |= {"removeprefix", "removesuffix", "partition", "rpartition", "split", "axis", "import_module"}
_SILENT_KEYWORDS = {"parameters", "id", "ha", "va", "color", "family", "weight", "loc", "layout", "style", "metavar"}
_SILENT_KEYWORDS |= {"arrowprops", "linestyle", "edge", "edgecolor", "facecolor", "language", "dtype", "device", "op"}


def _is_silent(node: ast.AST, parent: ast.AST, with_docstrings: bool) -> bool:
    match parent:
        case ast.Expr():
            return isinstance(node, ast.Constant) and not with_docstrings
        case ast.Assert() | ast.Compare() | ast.MatchValue():
            return True
        case ast.Subscript():
            return node is parent.slice and not _has_words(parent)
        case ast.keyword():
            return parent.arg in _SILENT_KEYWORDS
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"))):
            return parent.args[:1] == [node]
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in _SILENT_CALLS and node is not parent.func and (name != "get" or parent.args[:1] == [node])
    return False


def _has_words(subscript: ast.Subscript) -> bool:
    """A key may be a label as well, and so may each value of a Literal."""
    key = subscript.slice
    return ast.unparse(subscript.value) == "Literal" or (_is_text(key) and " " in ast.unparse(key))


def _choice(node: ast.AST) -> tuple[ast.expr, ast.expr, ast.expr] | None:
    """The condition and both texts of `a if condition else b`, or of `a * condition`."""
    match node:
        case ast.IfExp(test, body, orelse) if _is_text(body) and _is_text(orelse):
            return test, body, orelse
        case ast.BinOp(ast.Constant(str() as text), ast.Mult(), test) if re.search("[a-z]", text):
            return test, ast.Constant(text), ast.Constant("")
    return None


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _field_name(node: ast.AST) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(str() as name)):
            return re.sub(r"\W", "_", name).strip("_").lower() or "value"
        case ast.Subscript(value=inner) | ast.BinOp(left=inner) | ast.Call(args=[inner, *_]) | ast.Call(func=inner):
            return _field_name(inner)
    return "value"


def _template(node: ast.AST, constants: dict[str, str], truths: dict[str, bool]) -> str:
    """With the conditions as `truths` has them. One that it lacks is added to it."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return _FORMAT_FIELD.sub(lambda field: f"{{{field[1] or 'value'}}}", node.value)
    if isinstance(node, ast.JoinedStr):
        return "".join(_template(getattr(part, "value", part) if isinstance(part, ast.FormattedValue) else part,
                                 constants, truths) for part in node.values)  # fmt: skip
    if isinstance(node, ast.Name) and node.id in constants:
        return constants[node.id]
    if choice := _choice(node):
        test, *texts = choice
        if {getattr(text, "value", None) for text in texts} == {"s", ""}:
            return "(s)"
        if ast.dump(test) in truths or len(truths) < _MOST_CONDITIONS:
            return _template(texts[0 if truths.setdefault(ast.dump(test), True) else 1], constants, truths)
    return f"{{{_field_name(node)}}}"


def _variants(node: ast.AST, constants: dict[str, str]) -> Iterator[str]:
    conditions: dict[str, bool] = {}
    _template(node, constants, conditions)
    for values in product((True, False), repeat=len(conditions)):
        yield _template(node, constants, dict(zip(conditions, values, strict=True)))


def _texts(node: ast.AST, constants: dict[str, str], with_docstrings: bool) -> Iterator[tuple[int, str]]:
    if isinstance(node, ast.expr) and _is_text(node):
        yield from ((node.lineno, text) for text in _variants(node, constants))
    if (
        isinstance(node, ast.Call) and ast.unparse(node.func) == "explore"
    ):  # it shows its keywords, and its function's name
        yield from ((node.lineno, each.arg.replace("_", " ")) for each in node.keywords if each.arg)
        yield node.lineno, ast.unparse(node.args[0]).rpartition(".")[2].replace("_", " ")
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "print" and len(node.args) > 1:  # shown as one line
        parts = [part for each in node.args for part in (ast.Constant(" "), ast.FormattedValue(each, -1))][1:]
        if not any(each.arg == "sep" for each in node.keywords):
            yield from ((node.lineno, text) for text in _variants(ast.JoinedStr([*parts]), constants))
    if isinstance(node, ast.keyword) and node.arg == "unit" and isinstance(node.value, ast.Constant):  # a prediction's
        yield node.lineno, f"{{number}} {node.value.value!s}"
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.JoinedStr):
        children = [part.value for part in node.values if isinstance(part, ast.FormattedValue)]
        children = [child for child in children if not _choice(child)]
    elif isinstance(node, ast.keyword) and node.arg == "advice" and isinstance(node.value, ast.Dict):
        children = [*node.value.values]  # the keys are patterns
    for child in children:
        if not _is_silent(child, node, with_docstrings):
            is_command = with_docstrings and isinstance(child, ast.FunctionDef) and not child.name.startswith("_")
            inside = is_command or (with_docstrings and isinstance(node, ast.FunctionDef))
            yield from _texts(child, constants, inside)


def _with_distinct_fields(template: str) -> str:
    seen: list[str] = []

    def numbered(field: re.Match[str]) -> str:
        seen.append(field[1])
        return f"{{{field[1]}{seen.count(field[1]) if seen.count(field[1]) > 1 else ''}}}"

    return FIELD.sub(numbered, re.sub(r"(\{\w+\})(?:\{\w+\})+", r"\1", template))


def templates_in(text: str) -> Iterator[str]:
    """A field that has a line to itself, or that stands for a whole sentence, is cut off."""
    text = re.sub(r"(?<=[a-z][.?!])(?=\{)|(?<=\})(?=\n)|(?<=\n)(?=\{)", "\n\n", _TAG.sub("\n\n", text))
    for sentence in sentences(text)[::2]:
        sentence = re.sub(r"^(?:[-*#]+ |[,;] )|^(?:\{\w+\} ?)+(?=[A-Z][a-z]+ [a-z`{])", "", sentence.strip())
        yield _with_distinct_fields(sentence)


def is_message(template: str) -> bool:
    """One that needs a translation. A single word may have one, where it is a label."""
    if _CODE.search(without_code(template)):
        return False
    if re.match(r"\*\*[A-Z][a-z]+", template):
        return True
    return has_english(FIELD.sub("it", template)) and bool(re.search("[a-z]{2}", FIELD.sub("", without_code(template))))


def is_label(template: str) -> bool:
    words = FIELD.sub("", without_code(template))
    return bool(
        re.search(r"(?<![^\s(*])(?:[A-Za-z][a-z]+|[A-Z]{4,}|a)(?![^\s.,:;?!()*-])", words)
    ) and not _CODE.search(words)


def messages(code: str, with_docstrings: bool = False) -> Iterator[tuple[int, str]]:
    """Each template with its line. The docstrings of commands are their help."""
    tree = ast.parse(code)
    constants = {
        node.targets[0].id: _template(node.value, {}, {})
        for node in tree.body
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and node.targets[0].id.isupper()
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    }
    for line, text in _texts(tree, constants, with_docstrings):
        yield from ((line, template) for template in templates_in(text) if is_message(template) or is_label(template))
