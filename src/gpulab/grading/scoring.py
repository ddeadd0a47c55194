"""From results to a row of the gradebook: points, lateness, and what a person should look at."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from gpulab.exercises.spec import Exercise
from gpulab.exercises.verdict import NOT_ATTEMPTED, PASSED
from gpulab.grading.hand_in import HandIn
from gpulab.grading.marks import Mark
from gpulab.grading.rerun import LEVELS, Checked, job_for
from gpulab.grading.roster import Student
from gpulab.grading.rubric import Rubric, TaskRubric
from gpulab.grading.selection import Chosen

GRADED, REVIEW, MISSING, REFUSED, MARKED = "graded", "needs review", "missing", "refused", "marked by the instructor"
_UNANSWERED = Checked("none", NOT_ATTEMPTED, NOT_ATTEMPTED)


@dataclass(frozen=True)
class Line:
    """One required exercise."""

    exercise: Exercise
    points: float
    earned: float
    result: Checked
    code: str
    own: str  # the status at home, by the learner's word


@dataclass(frozen=True)
class Row:
    student: Student
    task: TaskRubric
    mark: Mark
    chosen: Chosen | None = None
    lines: tuple[Line, ...] = ()
    completion: float = 0.0
    days_late: int = 0
    share_kept: float = 1.0
    reviews: tuple[str, ...] = ()
    refusals: tuple[str, ...] = ()

    @property
    def earned(self) -> float:
        return sum(line.earned for line in self.lines) + self.completion

    @property
    def score(self) -> float:
        base = self.earned * self.share_kept if self.mark.score is None else self.mark.score
        return round(max(0.0, base + self.mark.add), 2)

    @property
    def status(self) -> str:
        if self.mark.score is not None:
            return MARKED
        if not self.chosen:
            return REFUSED if self.refusals else MISSING
        may_have_lost = self.refusals and self.earned < self.task.max_score
        return REVIEW if self.reviews or may_have_lost else GRADED

    @property
    def arrived(self) -> datetime | None:
        return self.mark.arrived or (self.chosen.received.arrived if self.chosen else None)


def score(chosen: Chosen, rubric: Rubric, mark: Mark, results: Mapping[str, Checked], floors: Mapping[str, str]) -> Row:
    """`floors` has the level that each exercise's starter reaches. That much earns nothing."""
    hand_in = chosen.received.hand_in
    task, lines = rubric.tasks[hand_in.task], []
    for name, points in task.points.items():
        job = job_for(task.exercises[name], hand_in.files, chosen.student.id)
        result = results[job.identity] if job else _UNANSWERED
        gained = LEVELS.index(result.level) > LEVELS.index(floors.get(name, "none"))
        earned = round(points * getattr(rubric.credit, result.level), 2) if gained else 0.0
        own = hand_in.verdicts[name].status if name in hand_in.verdicts else ""
        lines.append(
            Line(task.exercises[name], points, earned, result, job.files[job.exercise.file_name] if job else "", own)
        )

    reviews = [*chosen.doubts, *filter(None, map(_review, lines))]
    if hand_in.course_version not in ("", task.version):
        reviews.append(f"It was made with course version {hand_in.course_version}, and this is {task.version}.")
    complete = _is_complete(hand_in, task)
    if task.completion_points and not complete:
        reviews.append("The doctor's proof or a program's output is missing, or shows a failure.")
    days = rubric.late.days(mark.arrived or chosen.received.arrived, mark.due(task.deadline))
    if days and not (mark.arrived or chosen.received.listed):
        reviews.append("It is late by its file's date, which may be that of your download. See --arrivals.")
    completion = task.completion_points if complete else 0.0
    return Row(
        chosen.student, task, mark, chosen, tuple(lines), completion, days, rubric.late.share_kept(days), tuple(reviews)
    )


def _is_complete(hand_in: HandIn, task: TaskRubric) -> bool:
    ran = sum(program.ok for program in hand_in.programs)
    return not task.programs or (bool(hand_in.doctor) and ran >= len(task.programs))


def _review(line: Line) -> str | None:
    """Where correct work may have lost its marks."""
    name, result = line.exercise.id, line.result
    if result.kind == PASSED:
        return None
    if result.kind == "grader-error":
        return f"{name} has no verdict: {result.reason}"
    if "does not support" in result.reason or result.kind == "unsupported":
        return f"{name} uses a feature that the emulator lacks."
    if line.own == PASSED:
        return f"{name} passed at home, by the learner's word, and fails here."
    return None
