"""The cases of an exercise whose answer is a Python function. docs/writing-a-chapter.md shows an example."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class File:
    """An argument that arrives as the `Path` of a file with this content."""

    name: str
    content: str | bytes


@dataclass(frozen=True)
class Folder:
    """An argument that arrives as the `Path` of a folder. The names of its files may hold slashes."""

    files: Mapping[str, str | bytes]


@dataclass(frozen=True)
class Built:
    """An argument that is built beside the answer, as `factory(**arguments)`.

    If the object has a method `report()`, what that returns after the call reaches the judge.
    """

    factory: str  # "device.py:Device", a file in the chapter's folder and a name in it
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Returned:
    """What a call left, as plain data: arrays and tuples have become lists."""

    value: Any
    reports: Mapping[str, Any]  # by parameter


@dataclass(frozen=True)
class Call:
    """One case. Only `arguments` enters the answer's process."""

    label: str
    arguments: Mapping[str, Any]  # by parameter, in order: File, Folder, Built, or anything that pickles
    expected: Any = ...  # numbers, text, None, and lists, tuples, arrays and dicts of them; `...` accepts anything
    tolerance: float = 0.0  # a number may differ by tolerance + relative * |expected|
    relative: float = 0.0
    advice: str = ""  # shown when the value is not the expected one
    judge: Callable[[Returned], str | None] | None = None  # says what is wrong; asked before `expected` is compared
