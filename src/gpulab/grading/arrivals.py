"""An LMS's list of the times at which hand-ins arrived."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from gpulab.errors import GpulabError
from gpulab.grading.intake import Received
from gpulab.grading.owners import Claim, identify_all
from gpulab.grading.roster import Roster, Student
from gpulab.grading.sheets import ID_HEADINGS, Entry, read_table

_HEADINGS = {
    "arrived": "arrived|submitted at|submitted|submission time|last modified|time|timestamp|提交时间|上传时间|时间",
    "file": "file|file name|文件|文件名|附件",
    "student": ID_HEADINGS,
    "task": "task",
}


def with_arrivals(path: Path, received: Sequence[Received], roster: Roster) -> tuple[list[Received], list[str]]:
    """The hand-ins with the times that a list gives by file or by student; and a warning for each that it lacks."""
    entries = [entry for entry in read_table(path, _HEADINGS, ["arrived"])[0] if entry["arrived"] not in ("", "-")]
    if not any(entry["file"] or entry["student"] for entry in entries):
        raise GpulabError(f"{path} needs a column `file` or `student` beside its times.")
    listed = Roster(tuple({Student(entry.student()): None for entry in entries if entry["student"]}))
    groups = defaultdict(list)  # the hand-ins to which the same rows apply
    for claim in identify_all(received, roster)[0]:
        rows = _rows_of(claim, entries, listed)
        groups[tuple((entry.place, entry.time("arrived")) for entry in rows)].append(claim)
    dated, warnings = [], []
    for applying, claims in groups.items():
        times = sorted({time for _, time in applying if time})
        files = sorted((claim.received for claim in claims), key=lambda each: (each.hand_in.made_at, each.arrived))
        if lack := _lack(times, claims):
            warnings += [f"{path.name} has {lack} for {each.origin}, so the file's date is used." for each in files]
            dated += files
        else:  # a single file is the last that was sent, and a single time is that of all
            times = (times * len(files))[-len(files) :]
            dated += [replace(each, arrived=time, listed=True) for each, time in zip(files, times, strict=True)]
    return dated, warnings


def _rows_of(claim: Claim, entries: Sequence[Entry], listed: Roster) -> list[Entry]:
    row, origin = listed.by_id(claim.student.id), claim.received.origin
    ours = [entry for entry in entries if entry["task"].lower() in ("", claim.received.hand_in.task.lower())]
    ours = [entry for entry in ours if not entry["student"] or (row and entry.student() == row.id)]
    by_file = [entry for entry in ours if entry["file"] in (*PurePosixPath(origin).parts, origin)]
    return by_file or [entry for entry in ours if entry["student"]]


def _lack(times: Sequence[datetime], claims: Sequence[Claim]) -> str:
    """Why these times cannot be given to these hand-ins. A wrong one would cost marks, and nobody would look."""
    if not times:
        return "no time"
    if len({claim.received.hand_in.task for claim in claims}) > 1 and len({c.received.origin for c in claims}) > 1:
        return "no column `task` to tell which time is"
    paired = len(claims) == len(times) and len({claim.student for claim in claims}) == 1
    return "several times" if len(times) > 1 and len(claims) > 1 and not paired else ""
