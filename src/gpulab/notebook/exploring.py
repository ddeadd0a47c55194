"""A picture with a control for each of its arguments."""

import json
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from IPython.display import publish_display_data

from gpulab.language.translating import label
from gpulab.notebook import frames
from gpulab.notebook.controls import show_widget
from gpulab.notebook.figures import png_of, still_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _title(name: str) -> str:
    return label(name.replace("_", " "))


def _text(choice: object) -> str:
    return label(choice) if isinstance(choice, str) else str(choice)


def _stored_frames(png: Callable[[Sequence[Any]], bytes], controls: dict[str, tuple[Sequence[Any], Any]]) -> str:
    """One string, or a notebook's file would give every number a line."""
    choices = [list(choices) for choices, _ in controls.values()]
    first = tuple(list(choices).index(value) for choices, value in controls.values())
    settings = frames.settings_to_store([len(each) for each in choices], first)
    pngs = [png([each[place] for each, place in zip(choices, setting, strict=True)]) for setting in settings]
    shown = [{"name": _title(name), "choices": list(map(_text, each))} for name, (each, _) in controls.items()]
    return json.dumps({"controls": shown, "first": first, "settings": settings, **frames.pack(pngs)})


def explore(draw: Callable[..., "Figure"], **controls: tuple[Sequence[Any], Any]) -> None:
    """Show `draw(**values)` with a control for each argument, given as (choices, first value).

    The output also holds the first picture as a plain image, for viewers that have no widgets.
    """
    import ipywidgets

    def png(values: Sequence[Any]) -> bytes:
        return png_of(draw(**dict(zip(controls, values, strict=True))))

    first = png([value for _, value in controls.values()])
    still = still_of(first, draw.__name__.replace("_", " "))
    if os.environ.get(frames.VARIABLE):  # a notebook that is run to be published keeps no widget
        publish_display_data(still, metadata={frames.KEY: _stored_frames(png, controls)})
        return
    picture = ipywidgets.Image(value=first, format="png", layout={"max_width": "100%", "align_self": "flex-start"})
    inputs = [
        (ipywidgets.SelectionSlider if len(choices) > 3 else ipywidgets.ToggleButtons)(
            options=[(_text(choice), choice) for choice in choices], value=value, description=_title(name)
        )
        for name, (choices, value) in controls.items()
    ]

    def redraw(_: object) -> None:
        picture.value = png([control.value for control in inputs])

    for control in inputs:
        control.style.description_width = "initial"
        if isinstance(control, ipywidgets.ToggleButtons):
            control.style.button_width = "auto"
        else:
            control.continuous_update = False
        control.layout.margin = "2px 24px 2px 0"
        control.observe(redraw, "value")
    row = ipywidgets.Box(inputs, layout={"flex_flow": "row wrap", "align_items": "center"})
    show_widget(ipywidgets.VBox([row, picture]), still)
