"""Adds what a folder holds to the gradebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from gpulab.errors import GpulabError
from gpulab.exercises.catalogue import all_exercises
from gpulab.grading.arrivals import with_arrivals
from gpulab.grading.gradescope import Submission, as_submitted
from gpulab.grading.intake import Received, Refused, collect
from gpulab.grading.roster import Roster, read_roster
from gpulab.grading.rubric import Rubric
from gpulab.grading.store import Gradebook, Store, gradebooks_in


@dataclass(frozen=True)
class Options:
    roster: Path | None = None  # default: the one given last time
    arrivals: Path | None = None
    seed_file: Path | None = None
    sandbox: bool = True
    cores: int | None = None
    gradescope: Submission | None = None  # the folder is one submission on that platform

    @property
    def files(self) -> list[Path]:
        return [path.resolve() for path in (self.roster, self.arrivals, self.seed_file) if path]


def take_in(folder: Path, store: Store, rubric: Rubric, options: Options) -> tuple[Gradebook, list[str]]:
    """And warnings. A folder that was graded before may be gone."""
    gradebook, warnings = store.load(), list[str]()
    if options.roster:
        roster, warnings = read_roster(options.roster)
        gradebook.roster = roster.students
    gradebook.given |= {_text(path) for path in options.files}
    skip = [store.out, *gradebooks_in(folder), *options.files, *map(Path, gradebook.given)]
    gone = not folder.exists() and _text(folder) in gradebook.refused
    received, refused = ([], []) if gone else collect(folder, rubric, skip)
    if options.gradescope:
        received = as_submitted(received, options.gradescope, Roster(gradebook.roster))
    elif not (received or refused or gradebook.received):
        raise GpulabError(f"{folder} is empty: there is nothing to grade.")
    elif not received:
        warnings.append(f"There is no hand-in in {_text(folder)}. Those that were seen before still count.")
    if options.arrivals:
        received, unlisted = with_arrivals(options.arrivals, received, Roster(gradebook.roster))
        warnings += unlisted
    gradebook.add(received)
    before = gradebook.refused.get(_text(folder), [])
    now = [replace(each, task=_task_of(each, rubric, received, before)) for each in refused]
    renewed = {"", *(each.hand_in.task for each in received), *(each.task for each in now)}
    gradebook.refused[_text(folder)] = [*(each for each in before if each.task not in renewed), *now]
    store.save(gradebook)
    unused = [
        name
        for name, exercise in all_exercises().items()
        if exercise.private and not any(name in task.points for task in rubric.tasks.values())
    ]
    return gradebook, warnings + [
        f"The private exercise {name} earns nothing: no task's `required` has it." for name in unused
    ]


def _text(path: Path) -> str:
    return str(path).encode(errors="backslashreplace").decode()


def _task_of(refused: Refused, rubric: Rubric, received: Sequence[Received], before: Sequence[Refused]) -> str:
    """It has no manifest. So it is the task in its name, or that of the nearest hand-ins, or the one it had before."""
    named = [task for task in rubric.tasks if re.search(rf"{re.escape(task)}(?!\d)", refused.origin, re.IGNORECASE)]
    if named:
        return named[-1]
    for folder in PurePosixPath(refused.origin).parents:
        around = {each.hand_in.task for each in received if PurePosixPath(each.origin).is_relative_to(folder)}
        if len(around) == 1:
            return around.pop()
    return next((each.task for each in before if each.origin == refused.origin), "")
