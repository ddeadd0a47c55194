"""Times `gpulab grade` on a made-up class, from nothing. For docs/instructors.md.

`uv run scripts/measure_grading.py TASK [STUDENTS]`. Every answer is a different file, and passes, so that each is
compiled and runs all its cases. A personal exercise is replaced by the task's first other one that is not required.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gpulab.exercises.personal import is_personal
from gpulab.grading.hand_in import HandIn
from gpulab.grading.rubric import load_rubric
from gpulab.grading.submission import write_hand_in

task, students = load_rubric().task(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100
common = [exercise for exercise in task.exercises.values() if not is_personal(exercise)]
chosen = sorted(common, key=lambda exercise: exercise.id not in task.points)[:3]
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    required = ", ".join(f"{exercise.id} = 10" for exercise in chosen)
    chapters = list({str(exercise.folder) for exercise in chosen})
    settings = f"format = 1\n[tasks.{task.id}]\nchapters = {chapters}\nrequired = {{ {required} }}\n"
    (folder / "course.toml").write_text(settings)
    for student in range(students):
        marks = {"hip": f"\nint student_{student};\n"}
        files = {e.file_name: e.solution.read_text() + marks.get(e.language, f"\nS = {student}\n") for e in chosen}
        write_hand_in(folder / "in" / f"{student}.zip", HandIn(task=task.id, student=f"s{student}", files=files), task)
    command = [sys.executable, "-m", "gpulab", "grade", folder / "in", "--out", folder / "out"]
    for run in ("first run", "regrade"):
        began = time.perf_counter()
        subprocess.run(command, env={**os.environ, "GPULAB_COURSE": name}, check=True, capture_output=True)
        seconds = time.perf_counter() - began
        with open(folder / "out/grades.csv", encoding="utf-8-sig") as file:
            assert [row["score"] for row in csv.DictReader(file)] == ["30"] * students
        print(f"{students} hand-ins of {', '.join(e.id for e in chosen)}, {run}: {seconds:.0f} s", flush=True)
