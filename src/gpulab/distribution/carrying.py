"""Carries a learner's work over into the exercise cells of a newer lesson."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from gpulab.course.ipynb import exercise_cells, parse_notebook
from gpulab.distribution.releases import content_hash
from gpulab.errors import GpulabError
from gpulab.exercises.answer_cells import Stored, newest_text
from gpulab.exercises.answers import Answers, text_if_any


@dataclass(frozen=True)
class Work:
    answers: Answers
    cells: Collection[Stored]  # of the learner's notebooks
    starters: Collection[str] = ()  # the hashes of the starters of this release, and of the one that the folder held
    of_that_release: Collection[Path] = ()  # the notebooks whose starters are among those

    def on(self, exercise_id: str, starter: str) -> str:
        """The text that belongs in this exercise's cell, or "" to leave the starter there."""

        def is_work(text: str) -> bool:
            is_old_starter = content_hash(f"{text.strip()}\n".encode()) in self.starters
            return "".join(text.split()) not in ("", "".join(starter.split())) and not is_old_starter

        cells = [cell for cell in self.cells if cell.exercise == exercise_id and is_work(cell.text)]
        files = (self.answers.folder / f"{exercise_id}{suffix}" for suffix in (".hip", ".py"))
        answer = next((file for file in files if is_work(text_if_any(file))), None)
        if answer is None:
            return max(reversed(cells), key=lambda cell: cell.saved_at).text if cells else ""
        # In any other notebook, text that was never run may only be a starter that has changed since.
        return newest_text(self.answers, answer, [cell for cell in cells if cell.notebook in self.of_that_release])

    def put_into(self, lesson: bytes) -> bytes:
        try:
            notebook = parse_notebook(lesson)
        except GpulabError:
            return lesson
        changed = False
        for cell, exercise_id, starter in exercise_cells(notebook):
            if text := self.on(exercise_id, starter):
                source = f"%%exercise {exercise_id}\n{text.rstrip()}"
                cell.update(source=source.splitlines(keepends=True), outputs=[], execution_count=None)
                changed = True
        return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode() if changed else lesson
