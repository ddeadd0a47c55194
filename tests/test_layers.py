"""The toolkit's imports point down its layers, and it knows no chapter by name."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import gpulab
from gpulab.course.chapters import load_course

TOOLKIT = Path(gpulab.__file__).parent
# From the top. A package may use those of its own layer too, as long as no two use each other.
LAYERS = [
    "__init__ __main__ cli notebook",
    "agent api debugger distribution editions extras grading porting reporting",
    "exercises",
    "doctor measure traces",
    "hip tritonkit",
    "course cpp errors fences files language lazy machine modules privacy tables troubleshooting wrapping",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
HOMES = {name: getattr(getattr(gpulab, name), "__module__", "gpulab.machine").split(".")[1] for name in dir(gpulab)}


def packages_used(code):
    """Wherever they are named: in a function too, in a string as for `python -m`, or as in `gpulab.check`."""
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            names.append(f"{node.value.id}.{node.attr}")
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.append(node.value)
    found = (re.fullmatch(r"gpulab\.(\w+)[\w.:]*", name) for name in names)
    homes = {HOMES.get(match[1], match[1]) for match in found if match}
    return homes & DEPTH.keys()


@pytest.fixture(scope="module")
def uses():
    """For each file, its package and the others that it uses."""
    owners = {file: file.relative_to(TOOLKIT).parts[0].removesuffix(".py") for file in TOOLKIT.rglob("*.py")}
    return {file: (owner, packages_used(file.read_text()) - {owner}) for file, owner in owners.items()}


@pytest.mark.parametrize(
    "code",
    [
        "def later():\n    from gpulab.agent.log import Log",
        "from gpulab import agent",
        "import gpulab.agent.log as log",
        "import gpulab\ngpulab.optimize()",
        "job = 'gpulab.agent.log:read_log'",
    ],
)
def test_each_way_to_use_a_package_is_seen(code):
    assert packages_used(code) == {"agent"}


def test_imports_point_down(uses):
    assert {owner for owner, _ in uses.values()} == DEPTH.keys(), "give a new package its place in LAYERS"
    upward = [(file, other) for file, (owner, used) in uses.items() for other in used if DEPTH[other] < DEPTH[owner]]
    assert not upward


def test_no_packages_use_each_other(uses):
    graph = TopologicalSorter()
    for owner, used in uses.values():
        graph.add(owner, *used)
    assert set(graph.static_order()) == DEPTH.keys()  # a circle raises CycleError, which names it


def test_the_toolkit_knows_no_chapter_by_name():
    folders = (re.escape(chapter.name) for chapter in load_course().chapters if not chapter.name.startswith("task"))
    pattern = re.compile("|".join([*folders, r"\bpart\d-[a-z]", r"\b[Cc]hapters? \d", r"\b[Aa]ppendix [A-Z]\b"]))
    files = [file for file in TOOLKIT.rglob("*") if file.is_file() and "__pycache__" not in file.parts]
    assert len(files) > 100
    assert not [(file, found[0]) for file in files if (found := pattern.search(file.read_text(errors="replace")))]


def test_no_modules_import_each_other():
    """Not even inside a function, or for a type."""
    files = {".".join(file.relative_to(TOOLKIT.parent).with_suffix("").parts): file for file in TOOLKIT.rglob("*.py")}
    graph = TopologicalSorter()
    for name, file in files.items():
        imports = [node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom)]
        named = {
            each for node in imports for alias in node.names for each in (node.module, f"{node.module}.{alias.name}")
        }
        graph.add(name, *named & files.keys())
    assert set(graph.static_order()) == files.keys()
