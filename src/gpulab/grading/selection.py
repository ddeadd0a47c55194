"""Which of a student's hand-ins for a task counts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from gpulab.grading.intake import Received
from gpulab.grading.marks import Mark
from gpulab.grading.roster import Roster, Student
from gpulab.grading.rubric import Late, Rubric

RULE = "The last hand-in that arrived in time counts, and if none did, the last of all."


@dataclass(frozen=True)
class Claim:
    received: Received
    student: Student
    doubt: str  # about whose it is


@dataclass(frozen=True)
class Chosen:
    student: Student
    received: Received
    passed_over: tuple[str, ...]
    doubts: tuple[str, ...]


def identify_all(received: Iterable[Received], roster: Roster) -> tuple[list[Claim], Roster]:
    """And everyone: the roster, then those whom only a hand-in names."""
    claims, everyone = [], roster
    for each in sorted(received, key=lambda each: (each.loose, each.origin)):
        claimed = Student(each.hand_in.student.strip(), each.hand_in.name)
        student, doubt = (everyone if each.loose else roster).identify(claimed, each.origin)
        if student not in everyone.students:
            known = [other for other in everyone.students if other.id.casefold() == student.id.casefold()]
            student, everyone = (known[0], everyone) if known else (student, Roster((*everyone.students, student)))
        claims.append(Claim(each, student, doubt))
    return claims, everyone


def choose_all(claims: Iterable[Claim], rubric: Rubric, marks: Mapping[tuple[str, str], Mark]) -> list[Chosen]:
    groups = defaultdict(list)
    for claim in claims:
        if claim.received.hand_in.task in rubric.tasks:
            groups[claim.student.id, claim.received.hand_in.task].append(claim)
    chosen = []
    for (student, task), group in groups.items():
        mark = marks.get((student, task), Mark())
        chosen.append(_choose(group, mark.use, mark.due(rubric.tasks[task].deadline), rubric.late))
    return chosen


def _choose(claims: list[Claim], use: str, due: datetime | None, late: Late) -> Chosen:
    # Files that were unpacked or downloaded together share a date. Only then does the learner's clock order them.
    claims = sorted(claims, key=lambda c: (c.received.arrived, c.received.hand_in.made, c.received.origin))[::-1]
    named = [claim for claim in claims if use and use in claim.received.origin]
    doubts = [f"No file of theirs is called {use!r}, which the marks sheet says to use."] if use and not named else []
    # Nobody can displace a classmate's work by handing in under their ID.
    pool = named or [claim for claim in claims if not claim.doubt] or claims
    pool = [claim for claim in pool if not late.days(claim.received.arrived, due)] or pool
    used = pool if pool[0].received.loose else pool[:1]  # a task's notebooks add up, and to an earlier zip too
    files = {name: text for claim in used[::-1] for name, text in claim.received.hand_in.files.items()}
    base = next((claim for claim in used if not claim.received.loose), used[0]).received.hand_in
    received = replace(used[0].received, hand_in=replace(base, files=files))
    others = tuple(claim.received.origin for claim in claims if claim not in used)
    doubts += [] if named else [f"{claim.received.origin}: {claim.doubt}" for claim in claims if claim.doubt]
    return Chosen(claims[0].student, received, others, tuple(doubts))
