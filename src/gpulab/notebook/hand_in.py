"""The hand-in form at the end of a task, and the statement of a learner's own variant."""

import base64
import contextlib
from html import escape

from IPython.display import publish_display_data

from gpulab.errors import GpulabError
from gpulab.exercises.answers import open_answers
from gpulab.exercises.catalogue import find_exercise
from gpulab.exercises.personal import for_student, statement
from gpulab.files import read_text
from gpulab.notebook.text import show_markdown
from gpulab.tables import markdown_table


def show_variant(name: str) -> None:
    show_markdown(statement(for_student(find_exercise(name), open_answers().student())))


def show_requirements(task: str) -> None:
    """What course.toml asks of this task's hand-in."""
    from gpulab.grading.rubric import load_rubric

    rubric = load_rubric().task(task)
    rows = [
        [f"`{name}`", rubric.exercises[name].title, rubric.exercises[name].folder.name, f"{points:g}"]
        for name, points in rubric.points.items()
    ]
    if rubric.completion_points:
        programs = " and ".join(f"`{program.rpartition('/')[2]}`" for program in rubric.programs)
        rows.append(["Completion", f"`gpulab doctor`, {programs}", "made for you", f"{rubric.completion_points:g}"])
    lines = [markdown_table(["Required", "Title", "Where", "Points"], rows, right={3})]
    if rubric.hours:
        more = ", and more for the other exercises" if rubric.exercises.keys() - rubric.points.keys() else ""
        lines.append(f"\nAllow about {rubric.hours:g} hour{'s' * (rubric.hours != 1)} for the lessons and these{more}.")
    lines += [f"\nIt is due {rubric.deadline:%Y-%m-%d at %H:%M %z}."] if rubric.deadline else []
    lines += [f"\n**Reflection**, in a few sentences: {rubric.reflection}"] if rubric.reflection else []
    show_markdown("\n".join(lines))


def hand_in_form(task: str) -> None:
    from gpulab.grading.rubric import load_rubric
    from gpulab.grading.submission import reflection_path, submit

    rubric, saved = load_rubric().task(task), open_answers()
    still = {
        "text/plain": f'Run this cell for the form. In a terminal: gpulab submit {task} --student ID --name "NAME"'
    }
    with contextlib.suppress(ImportError):
        import ipywidgets

        written = reflection_path(saved, task)
        student = ipywidgets.Text(saved.student() or "", description="Student ID")
        name = ipywidgets.Text(description="Name")
        reflection = ipywidgets.Textarea(
            read_text(written) if written.exists() else "", rows=5, layout={"width": "95%"}
        )
        button = ipywidgets.Button(
            description=f"Make the {task} hand-in", button_style="primary", layout={"width": "16em"}
        )
        result = ipywidgets.HTML()

        def make(_: object) -> None:
            button.disabled, result.value = True, "Checking your answers..."
            try:
                done = submit(task, student.value, name.value, reflection=reflection.value)
                data, file = base64.b64encode(done.path.read_bytes()).decode(), escape(done.path.name)
                link = (
                    f'<a download="{file}" href="data:application/zip;base64,{data}"><u><b>Download {file}</b></u></a>'
                )
                result.value = f'<pre style="white-space:pre-wrap;word-break:normal">{escape(str(done))}</pre>{link}'
            except GpulabError as error:
                result.value = f"<b>{escape(str(error))}</b>"
            finally:
                button.disabled = False

        button.on_click(make)
        question = [ipywidgets.HTML(escape(rubric.reflection)), reflection] if rubric.reflection else []
        still = {**ipywidgets.VBox([student, name, *question, button, result])._repr_mimebundle_(), **still}
    publish_display_data(still)
