"""The course on disk: its root folder, and the tasks and chapters that course.toml lists."""

import os
import tomllib
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from gpulab.course.ipynb import parse_notebook, source_of
from gpulab.errors import GpulabError
from gpulab.files import read_bytes, read_text, require_format
from gpulab.modules import load_module

FORMAT = 1


@dataclass(frozen=True)
class Chapter:
    folder: Path
    task: str | None  # an appendix belongs to none

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def notebook(self) -> Path:
        return self.folder / f"{self.name}.ipynb"

    def title(self, edition: Path | None = None) -> str:
        """The notebook's first heading, or else the folder's name: one damaged notebook must not break a list."""
        try:
            cells = parse_notebook(read_bytes(edition or self.notebook))["cells"]
        except GpulabError:
            return self.name
        text = "\n".join(source_of(cell) for cell in cells if cell.get("cell_type") == "markdown")
        return next((line.lstrip("# ") for line in text.splitlines() if line.startswith("#")), self.name)

    def declared(self, module: str) -> list[Any]:
        """The list `EXERCISES` of the chapter's exercises.py, or `BENCHMARKS` of its benchmarks.py."""
        path = self.folder / f"{module}.py"
        if not path.is_file():
            return []
        if (listed := getattr(_import(path, path.stat().st_mtime_ns), module.upper(), None)) is None:
            raise GpulabError(f"{path} has no list {module.upper()}.")
        return list(listed)


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # its whole table, for grading/rubric.py


@dataclass(frozen=True)
class Course:
    root: Path
    tasks: tuple[Task, ...]
    chapters: tuple[Chapter, ...]
    grading: Any = field(default_factory=dict)  # the [grading] table
    private: tuple[Chapter, ...] = ()  # an instructor's own folders of exercises, which have no lesson


@cache
def _import(path: Path, _modified: int) -> Any:
    try:
        return load_module(path)
    except (SyntaxError, NameError, TypeError, ImportError) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        raise GpulabError(f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}") from error


def course_root() -> Path:
    """GPULAB_COURSE, or else the course around the working folder, or else the one around this package."""
    if chosen := os.environ.get("GPULAB_COURSE"):
        if not Path(chosen, "course.toml").is_file():
            raise GpulabError(f"GPULAB_COURSE is {chosen}, which holds no course.toml.")
        return Path(chosen).resolve()
    try:
        here = Path.cwd()
    except FileNotFoundError:
        raise GpulabError("The working folder no longer exists. Change to the course's folder.") from None
    for folder in (here, *here.parents, Path(__file__).resolve().parents[3]):
        if (folder / "course.toml").is_file():
            return folder
    raise GpulabError("No course.toml here or above. Change to the course's folder, or set GPULAB_COURSE.")


def load_course() -> Course:
    root = course_root()
    path = root / "course.toml"
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise GpulabError(f"{path} is not valid TOML: {error}.") from None
    require_format(data, FORMAT, path)

    def chapters_of(table: Any, where: str, task: str | None) -> list[Chapter]:
        folders = table.get("chapters") if isinstance(table, dict) else None
        if not isinstance(folders, list) or not all(isinstance(folder, str) for folder in folders):
            raise GpulabError(f"{path}: [{where}] needs `chapters`, a list of folders.")
        for folder in folders:
            if not (root / folder).is_dir():
                raise GpulabError(f"{path}: [{where}] lists the chapter {folder}, which does not exist.")
        return [Chapter(root / folder, task) for folder in folders]

    if not isinstance(data.get("tasks"), dict):
        raise GpulabError(f"{path} has no tasks. Each is a table such as [tasks.task0].")
    tasks, chapters = [], []
    for name, table in data["tasks"].items():
        chapters += chapters_of(table, f"tasks.{name}", name)
        tasks.append(Task(name, str(table.get("title", name)), table))
    if "appendix" in data:
        chapters += chapters_of(data["appendix"], "appendix", None)
    return Course(root, tuple(tasks), tuple(chapters), data.get("grading", {}), _private_folders(root))


def _private_folders(root: Path) -> tuple[Chapter, ...]:
    """private/ in the course, and the folders in GPULAB_EXERCISES."""
    named = [Path(name).expanduser() for name in os.environ.get("GPULAB_EXERCISES", "").split(os.pathsep) if name]
    for folder in named:
        if not (folder / "exercises.py").is_file():
            raise GpulabError(f"{folder} is given as a folder of private exercises, but holds no exercises.py.")
    folders = [folder.resolve() for folder in (root / "private", *named) if (folder / "exercises.py").is_file()]
    return tuple(Chapter(folder, None) for folder in dict.fromkeys(folders))
