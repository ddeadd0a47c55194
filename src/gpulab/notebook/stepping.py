"""The debugger in a notebook: a button under a failed verdict, which the debugger then replaces."""

from IPython.display import DisplayHandle

from gpulab.exercises.verdict import Verdict
from gpulab.language.translating import translated
from gpulab.notebook.controls import action_button, inline_html


def offer_debugger(verdict: Verdict, by_hand: str) -> None:
    """`by_hand` is the other way to open it, which is shown once the button's kernel has gone."""
    if not (verdict.failure and verdict.failure.case and verdict.checked) or verdict.checked[0].language == "python":
        return
    import ipywidgets

    output, message = DisplayHandle(), ipywidgets.HTML()

    def open_it() -> str:
        from gpulab.debugger.recording import debug

        output.update(debug(verdict))
        return ""

    widget = ipywidgets.HBox([action_button("Step through it", open_it, message, "Recording..."), message])
    still = translated(f"To step through it, {by_hand}.")
    output.display({**widget._repr_mimebundle_(), "text/html": inline_html(still), "text/plain": still}, raw=True)
