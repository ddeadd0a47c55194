"""What a chapter's exercises.py declares. docs/writing-a-chapter.md shows an example."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gpulab.exercises.verdict import Failure
from gpulab.files import read_text
from gpulab.hip.library import CType
from gpulab.language.translating import chinese_comments
from gpulab.machine.targets import Target
from gpulab.tritonkit.numbers import CODINGS, bfloat16_bits

# One element; either side of a 32-lane and a 64-lane wave; past one block; past the largest block.
AWKWARD_SIZES = (1, 31, 33, 63, 65, 257, 1027)
AWKWARD_SHAPES = ((1, 1), (1, 31), (2, 33), (3, 63), (5, 65), (9, 257), (3, 1027))  # those, as the lengths of rows
ROUNDING = 2.0**-24  # the largest relative error of one float32 operation
HALF_ROUNDING, BFLOAT16_ROUNDING = 2.0**-11, 2.0**-8  # the same for rounding to those types
SMALLEST_HALF = 2.0**-24  # near 0, halves are this far apart
EMULATED_PRIME = 270_001  # more than 1024 blocks of 256 threads cover
GPU_PRIME = 4_000_037
EXECUTED = "wave_instructions"  # as the count of a Budget
_SAME_BITS = {"_Float16": "__half", "int8_t": "char"}  # and the name that a library reports
BFLOAT16 = "bfloat16"  # as the dtype of a Triton exercise's Output


def sizes(target: Target, rng: np.random.Generator | None = None) -> tuple[int, ...]:
    """The awkward sizes, one drawn from `rng`, then a large prime, and on a GPU a larger one too."""
    drawn = [unseen(rng, 1028, 6000)] if rng else []
    return (*AWKWARD_SIZES, *drawn, EMULATED_PRIME, *([GPU_PRIME] if target.gpu else []))


def unseen(rng: np.random.Generator, low: int, high: int) -> int:
    """A size that no answer can have been written for. Every exercise draws one."""
    return int(rng.integers(low, high + 1))


def halves(rng: np.random.Generator, *shape: int, scale: float = 1.0) -> NDArray[np.float16]:
    """None is subnormal, since gfx90a's matrix cores read such an input as 0."""
    drawn = (scale * rng.standard_normal(shape)).astype(np.float16)
    drawn[abs(drawn) < np.finfo(np.float16).smallest_normal] = 0
    return drawn


class Coded:
    """An input of a type that NumPy lacks, as its bit patterns. `dtype` is torch's name for the type."""

    def __init__(self, bits: NDArray[Any], dtype: str) -> None:
        self.bits, self.dtype, self.shape = bits, dtype, bits.shape
        self.values = CODINGS[dtype].values(bits)


class BFloat16(Coded):
    """An input of a Triton exercise that arrives as bfloat16. Compute the reference from its rounded `values`."""

    def __init__(self, values: ArrayLike) -> None:
        super().__init__(bfloat16_bits(values), BFLOAT16)


@dataclass(frozen=True)
class Output:
    """An array that the answer must fill. It arrives poisoned, or holding `initial` if it is updated in place."""

    expected: ArrayLike  # computed in float64, or exactly in integers
    tolerance: ArrayLike = 0.0  # the largest difference allowed, for all elements or for each
    dtype: DTypeLike = np.float32
    initial: NDArray[Any] | Coded | None = None


@dataclass(frozen=True)
class Budget:
    """A limit on one of the emulator's counts (see Report.total), or for Triton on one of the interpreter's.

    In both languages, the count EXECUTED is the simulator's: every instruction of the machine code that a wave runs.
    """

    count: str
    limit: int
    advice: str


@dataclass(frozen=True)
class CodeBudget:
    """A limit on the AMD machine code: a floor for `waves_per_simd` and `bytes_in_flight`, and else a ceiling."""

    measure: Literal["vgprs", "lds_bytes", "scratch_bytes", "instructions", "waves_per_simd", "bytes_in_flight"]
    limit: int
    advice: str
    opcodes: str = ""  # for `instructions`: a regular expression that picks those that count


@dataclass(frozen=True)
class Case:
    label: str
    arguments: Mapping[str, NDArray[Any] | Output | Coded | int | float | str | None]  # by parameter, in order
    budgets: tuple[Budget, ...] = ()
    # For the last case, if it is so large that a slow but right answer runs out of steps on the CPU. An answer is
    # excused for that only if it has shown itself slow, by going over this budget in the case before.
    too_large_beyond: Budget | None = field(default=None, kw_only=True)
    # For an array that is a view: how many bytes past an aligned address it starts.
    misalignments: Mapping[str, int] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True)
class Mistake:
    """A wrong answer, made by editing the solution, and words that its verdict must contain."""

    name: str
    edits: Mapping[str, str]
    verdict: str

    def applied_to(self, solution: str) -> str:
        for old, new in self.edits.items():
            if old not in solution:
                raise ValueError(f"The mistake {self.name!r} replaces {old!r}, which is not in the solution.")
            solution = solution.replace(old, new)
        return solution


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    parameters: (
        str  # of `extern "C" void solve(...)`, as in "const float* in, float* out, int n"; or of `def solve(...)`
    )
    cases: Callable[[np.random.Generator, Target], Iterable[Any]]  # smallest first: Cases, or for Python Calls
    hints: tuple[str, ...]
    mistakes: tuple[Mistake, ...]
    language: str = "hip"  # or "triton" or "python"
    level: Literal["warm-up", "core", "challenge"] = field(default="core", kw_only=True)
    amd_only: bool = field(default=False, kw_only=True)  # it needs AMD's own instructions, so no other GPU runs it
    code_budgets: tuple[CodeBudget, ...] = field(default=(), kw_only=True)
    # What to try next, by a regular expression that is sought in the failure's text. The first match is shown.
    advice: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    seconds: float = field(default=10.0, kw_only=True)  # for all the cases of a Python answer
    replaces: str = field(default="", kw_only=True)  # the exercise that a task required before it required this one
    # Filled in by the catalogue.
    folder: Path = field(default=Path(), repr=False)
    task: str | None = None  # a private exercise names its own
    private: bool = field(default=False, kw_only=True)
    # A kernel that is no exercise may import its neighbours, and leave part of the work to the host.
    is_own: ClassVar[bool] = False

    @property
    def keeps_strides(self) -> bool:
        """Whether an array that is a view arrives as one."""
        return self.is_own or self.language == "triton"

    @property
    def file_name(self) -> str:
        return f"{self.id}.hip" if self.language == "hip" else f"{self.id}.py"

    @property
    def solution(self) -> Path:
        return self.folder / "solutions" / self.file_name

    @property
    def starter(self) -> Path:
        return self.folder / "starters" / self.file_name

    def advice_on(self, failure: str) -> str:
        return next((advice for pattern, advice in self.advice.items() if re.search(pattern, failure)), "")

    def wrong_signature(self, types: Sequence[CType]) -> Failure | None:
        """For HIP, given the types of `solve`'s result and parameters."""
        found = [str(each) for each in types]
        parameters = re.sub(r"\w+", lambda word: _SAME_BITS.get(word[0], word[0]), self.parameters).split(",")
        wanted = [re.sub(r"^const | *\w+$", "", each.strip()) for each in parameters]
        if [name.removeprefix("const ") for name in found] == ["void", *wanted]:
            return None
        text = f"This answer has {''.join(found[:1])} solve({', '.join(found[1:])})."
        return Failure("compile-error", text, f'Keep the signature extern "C" void solve({self.parameters}).')

    def refined(self, failure: Failure, first_failure: Callable[[Sequence[Any]], Failure | None]) -> Failure:
        """A chance to find a smaller failing case. An exercise's own cases already start with the smallest."""
        return failure

    def in_both_languages(self, file: Path) -> tuple[str, str]:
        """The text of its starter or its solution."""
        text = read_text(file) if file.exists() else ""
        return text, chinese_comments(text, self.language != "hip", self.folder)

    def is_untouched(self, text: str) -> bool:
        english = read_text(self.starter) if self.starter.exists() else ""
        starters = [english] if text.isascii() else self.in_both_languages(self.starter)  # which reads a catalogue
        return "".join(text.split()) in ("", *("".join(starter.split()) for starter in starters))
