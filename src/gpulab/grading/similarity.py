"""Finds answers that are near copies. Names, numbers, spacing and comments make no difference."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from gpulab import cpp
from gpulab.exercises.spec import Exercise
from gpulab.files import read_text
from gpulab.language.comments import comments as comments_of
from gpulab.language.comments import with_comments

SOLUTION = "the published solution"
ALIKE = 0.85  # of the shorter answer's runs
RUN = 10  # tokens
# An answer with fewer runs of its own than this, beyond the starter's, has only one natural form.
NATURAL_RUNS = 150
_SHARED_COMMENT_CHARACTERS = 80
_CROWD = 8
_PYTHON_COMMENT = re.compile(r'#.*|"""[\s\S]*?"""')
_TOKEN = re.compile(r"[A-Za-z_]\w*|\.?\d[\w.]*|\S")
_NOISE = {"const", "{", "}", "__restrict__", "static", "inline", "unsigned"}
_FIXED = re.compile(r"for|while|if|else|return|float\d?|def|in|range|tl|__\w+|atomic\w+|hip\w+|warpSize|\w+(Idx|Dim)")


@dataclass(frozen=True)
class Flag:
    exercise: str
    students: tuple[str, ...]
    like_solution: bool
    likeness: float

    def resembles(self, student: str) -> str:
        others = ", ".join(other for other in self.students if other != student)
        return SOLUTION if self.like_solution else f"the answer of {others}"


def _split(exercise: Exercise, text: str) -> tuple[str, list[str]]:
    """Its code, and its comments."""
    if exercise.language == "hip":
        return cpp.without_comments(text), [token[0] for token in cpp.lex(text) if token["comment"]]
    return _PYTHON_COMMENT.sub(" ", text), _PYTHON_COMMENT.findall(text)


def _runs(exercise: Exercise, code: str) -> set[str]:
    """Every stretch of RUN tokens, with its names numbered in the order in which they appear in it."""
    tokens = [token for token in _TOKEN.findall(_split(exercise, code)[0]) if token not in _NOISE]
    plain = ["0" if re.match(r"\.?\d", token) else token for token in tokens]
    named = {token for token in set(plain) if token.isidentifier() and not _FIXED.fullmatch(token)}
    runs = set()
    for first in range(len(plain) - RUN + 1):
        numbers: dict[str, str] = {}
        stretch = plain[first : first + RUN]
        runs.add(" ".join(numbers.setdefault(t, f"${len(numbers)}") if t in named else t for t in stretch))
    return runs


def _comments(exercise: Exercise, code: str) -> set[str]:
    return {" ".join(comment.split()) for comment in _split(exercise, code)[1]}


def _with_our_comments_in_english(exercise: Exercise, answers: Mapping[str, str]) -> dict[str, str]:
    """Or two learners who kept the Chinese starter's comments would seem to share their own words."""
    is_python, english = exercise.language != "hip", dict[str, str]()
    for file in (exercise.starter, exercise.solution):
        ours, chinese = (
            "\n".join(comments_of(each, is_python)).splitlines() for each in exercise.in_both_languages(file)
        )
        english |= dict(zip(chinese, ours, strict=True))

    def in_english(block: str) -> str:
        return "\n".join(english.get(line, line) for line in block.splitlines())

    return {student: with_comments(text, is_python, in_english) for student, text in answers.items()}


def near_copies(exercise: Exercise, answers: Mapping[str, str]) -> list[Flag]:
    """`answers` is by student. Those that resemble each other are one flag."""
    starter = read_text(exercise.starter) if exercise.starter.exists() else ""
    texts = _with_our_comments_in_english(exercise, answers)
    texts |= {SOLUTION: read_text(exercise.solution)} if exercise.solution.exists() else {}
    given_runs, given_comments = _runs(exercise, starter), _comments(exercise, starter)
    runs = {name: _runs(exercise, text) - given_runs for name, text in texts.items()}
    comments = {name: _comments(exercise, text) - given_comments for name, text in texts.items()}
    # What most of a class wrote comes from the lesson, and says nothing about two of them.
    counts = Counter(run for name in answers for run in runs[name])
    usual = {run for run, count in counts.items() if count >= max(_CROWD, len(answers) / 2)}

    bare = {name: "".join(text.split()) for name, text in texts.items()}

    def likeness(one: str, other: str) -> float:
        # One natural form excuses a likeness. It does not excuse the same text, with its comments.
        if (other == SOLUTION and bare[other] in bare[one]) or (comments[one] and bare[one] == bare[other]):
            return 1.0
        first, second = (runs[name] - (set() if other == SOLUTION else usual) for name in (one, other))
        shorter = min(len(first), len(second))
        shared = comments[one] & comments[other]
        has_all_of_ours = other == SOLUTION and bool(shared) and shared == comments[other]
        same_words = has_all_of_ours or sum(map(len, shared)) >= _SHARED_COMMENT_CHARACTERS
        return len(first & second) / shorter if shorter >= NATURAL_RUNS or (shorter and same_words) else 0.0

    copied = {name: share for name in answers if SOLUTION in texts and (share := likeness(name, SOLUTION)) >= ALIKE}
    flags = [Flag(exercise.id, tuple(copied), True, min(copied.values()))] if copied else []
    groups: list[tuple[set[str], float]] = []
    for pair in combinations(answers, 2):
        if not copied.keys() >= set(pair) and (share := likeness(*pair)) >= ALIKE:
            touching = [group for group in groups if group[0].intersection(pair)]
            merged = set(pair).union(*(names for names, _ in touching)), min([share, *(low for _, low in touching)])
            groups = [*(group for group in groups if group not in touching), merged]
    return flags + [Flag(exercise.id, tuple(sorted(names)), False, share) for names, share in groups]
