"""Which of a student's hand-ins for a task counts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from gpulab.grading.intake import Received
from gpulab.grading.marks import Mark
from gpulab.grading.owners import Claim
from gpulab.grading.roster import Student, name_key
from gpulab.grading.rubric import Late, Rubric

RULE = "The last hand-in that arrived in time counts, and if none did, the last of all."
_TOGETHER = timedelta(minutes=2)  # one download or copy dates its files in any order


@dataclass(frozen=True)
class Chosen:
    student: Student
    received: Received
    passed_over: tuple[str, ...]
    doubts: tuple[str, ...]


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


def _latest_first(claims: list[Claim]) -> list[Claim]:
    """Only among files that came together does the learner's clock give the order, and a zip precede a notebook."""
    batches: list[list[Claim]] = []
    for claim in sorted(claims, key=lambda each: (each.received.arrived, each.received.origin), reverse=True):
        slack = timedelta() if claim.received.listed else _TOGETHER
        if not batches or batches[-1][0].received.arrived - claim.received.arrived > slack:
            batches.append([])
        batches[-1].append(claim)
    return [
        claim
        for batch in batches
        for claim in sorted(batch, key=lambda c: (not c.received.loose, c.received.hand_in.made_at), reverse=True)
    ]


def _choose(claims: list[Claim], use: str, due: datetime | None, late: Late) -> Chosen:
    claims = _latest_first(claims)
    named = [claim for claim in claims if use and f"/{use}/" in f"/{claim.received.origin}/"]
    named = named or [claim for claim in claims if use and use in claim.received.origin]
    doubts = [f"No file of theirs is called {use!r}, which the marks sheet says to use."] if use and not named else []
    # Nobody can displace a classmate's work by handing in under their ID.
    pool = named or [claim for claim in claims if not claim.doubt] or claims
    in_time = [claim for claim in pool if not late.days(claim.received.arrived, due)]
    if in_time and pool[0] not in in_time and not pool[0].received.listed:
        doubts.append(f"{pool[0].received.origin} is passed over, as late by its file's date. See --arrivals.")
    names = {name_key(name): name for claim in pool if (name := claim.received.hand_in.name)}
    if len(names) > 1:
        doubts.append(f"Hand-ins under this ID give different names: {'; '.join(names.values())}.")
    pool = in_time or pool
    used = pool if pool[0].received.loose else pool[:1]  # a task's notebooks add up, and to an earlier zip too
    files = {name: text for claim in used[::-1] for name, text in claim.received.hand_in.files.items()}
    base = next((claim for claim in used if not claim.received.loose), used[0]).received.hand_in
    received = replace(used[0].received, hand_in=replace(base, files=files))
    others = tuple(claim.received.origin for claim in claims if claim not in used)
    doubts += [] if named else [f"{claim.received.origin}: {claim.doubt}" for claim in claims if claim.doubt]
    return Chosen(claims[0].student, received, others, tuple(doubts))
