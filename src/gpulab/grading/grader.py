"""Grades a folder of hand-ins: find them, choose, run again, score. `outputs.py` writes the result."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from gpulab.course import load_course
from gpulab.errors import GpulabError
from gpulab.exercises.personal import EXAMPLE
from gpulab.exercises.spec import Exercise
from gpulab.files import read_text
from gpulab.grading.admission import Options as Options
from gpulab.grading.admission import take_in
from gpulab.grading.batch import Progress, run_jobs
from gpulab.grading.intake import Refused
from gpulab.grading.marks import Mark, read_marks
from gpulab.grading.outputs import Graded, require_room, write_outputs
from gpulab.grading.owners import identify_all, lesson_names
from gpulab.grading.rerun import Conditions, Job, job_for
from gpulab.grading.roster import Roster, Student
from gpulab.grading.rubric import Rubric, load_rubric
from gpulab.grading.scoring import Row, score
from gpulab.grading.selection import Chosen, choose_all
from gpulab.grading.similarity import near_copies
from gpulab.grading.store import Gradebook, Store
from gpulab.hip.cache import cache_folder
from gpulab.machine.sandbox.choice import working_kind


def grade(folder: Path, out: Path, options: Options | None = None, progress: Progress = lambda *_: None) -> Graded:
    """Add the folder's hand-ins to the gradebook in `out`, and write all of its reports again."""
    folder, store, rubric, options = folder.resolve(), Store(out.resolve()), load_rubric(), options or Options()
    if folder == store.out:
        raise GpulabError("Give --out a folder of its own, so that reports are not taken for hand-ins.")
    if not store.folder.exists() and not folder.exists():
        raise GpulabError(f"There is no folder {folder}.")
    if store.out == load_course().root:
        raise GpulabError("Give --out a folder of its own: in the course, private/ is for your private exercises.")
    if not store.folder.exists():
        require_room(store.out)
    kind = working_kind() if options.sandbox else None
    try:
        store.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise GpulabError(f"Cannot make {store.folder}: {error.strerror}.") from None
    try:
        with FileLock(store.folder / "lock", timeout=0):
            gradebook, warnings = take_in(folder, store, rubric, options)
            conditions = Conditions(
                store.seed(options.seed_file), kind, _hidden(folder, store, options), rubric.credit.correct > 0
            )
            graded = _grade_all(gradebook, store, rubric, conditions, options, progress)
            return write_outputs(store.out, replace(graded, warnings=(*warnings, *graded.warnings)))
    except Timeout:
        raise GpulabError(f"Another `gpulab grade` is writing to {store.out}. Wait for it.") from None


def _hidden(folder: Path, store: Store, options: Options) -> tuple[Path, ...]:
    course = load_course()
    chapters = (chapter.folder for chapter in (*course.chapters, *course.private))
    return folder, store.out, course.root, cache_folder(), *chapters, *options.files


def _grade_all(
    gradebook: Gradebook, store: Store, rubric: Rubric, conditions: Conditions, options: Options, progress: Progress
) -> Graded:
    roster = Roster(gradebook.roster)
    claims, everyone = identify_all(gradebook.received.values(), roster)
    marks, warnings = read_marks(store.out, everyone, rubric)
    chosen = choose_all(claims, rubric, marks)
    jobs = [job for each in chosen for job in _jobs(each, rubric)]
    exercises = {job.exercise.id: job.exercise for job in jobs}
    solutions, starters = (_references(exercises.values(), which) for which in ("solution", "starter"))
    cores = options.cores or len(os.sched_getaffinity(0))
    results = run_jobs(solutions, [*starters, *jobs], conditions, store.folder, progress, cores)
    floors = {job.exercise.id: results[job.identity].level for job in starters}

    rows = {}
    for each in chosen:
        key = each.student.id, each.received.hand_in.task
        rows[key] = score(each, rubric, marks.get(key, Mark()), results, floors)
    refused = [each for listed in gradebook.refused.values() for each in listed]
    table, strays = _complete(rows, everyone, rubric, marks, refused)
    flags = [
        flag
        for exercise in exercises.values()
        for flag in near_copies(
            exercise,
            {
                row.student.id: line.code
                for row in table
                for line in row.lines
                if line.code and line.exercise.id == exercise.id
            },
        )
    ]
    unmatched = [student for student in everyone.students if roster.students and student not in roster.students]
    return Graded(tuple(table), tuple(strays), tuple(unmatched), tuple(flags), tuple(warnings), conditions.sandbox)


def _jobs(chosen: Chosen, rubric: Rubric) -> list[Job]:
    hand_in = chosen.received.hand_in
    task = rubric.tasks[hand_in.task]
    return list(filter(None, (job_for(task.exercises[name], hand_in.files, chosen.student.id) for name in task.points)))


def _references(exercises: Iterable[Exercise], which: str) -> list[Job]:
    """The solutions prove that this machine can grade. The starters, once touched, show what comes for free."""
    jobs = []
    for exercise in exercises:
        if (path := getattr(exercise, which)).exists():
            touch = "// touched\n" if exercise.language == "hip" else "# touched\n"
            jobs.append(Job(exercise, {exercise.file_name: f"{read_text(path)}\n{touch}"}, EXAMPLE))
    return jobs


def _complete(
    rows: Mapping[tuple[str, str], Row],
    everyone: Roster,
    rubric: Rubric,
    marks: Mapping[tuple[str, str], Mark],
    refused: Sequence[Refused],
) -> tuple[list[Row], list[Refused]]:
    """A row for everyone in each task that has begun; and the refused files that belong in none."""
    refusals: dict[tuple[Student, str], list[str]] = defaultdict(list)
    strays, lessons = [], lesson_names()
    for each in refused:
        if each.task not in rubric.tasks or len(owners := everyone.named_in(lessons.sub("", each.origin))) != 1:
            strays.append(each)
        elif not (each.is_enclosure and (owners[0].id, each.task) in rows):
            refusals[owners[0], each.task].append(f"{each.origin}: {each.reason}")
    now = datetime.now().astimezone()
    begun = {task for _, task in (*rows, *marks, *refusals)}
    begun |= {task.id for task in rubric.tasks.values() if task.deadline and task.deadline < now}
    table = []
    for task in (task for task in rubric.tasks.values() if task.id in begun):
        for student in everyone.students:
            row = rows.get((student.id, task.id)) or Row(student, task, marks.get((student.id, task.id), Mark()))
            table.append(replace(row, refusals=tuple(refusals.get((student, task.id), ()))))
    return table, strays
