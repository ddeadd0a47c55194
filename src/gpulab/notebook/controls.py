"""What the course's widgets share."""

import re
from collections.abc import Callable, Mapping
from html import escape
from typing import Any

from IPython.display import publish_display_data

from gpulab.errors import GpulabError
from gpulab.language.translating import translated


def show_widget(widget: Any, still: Mapping[str, Any]) -> None:
    """`still` is what is shown where there are no widgets, and after the widget's kernel has gone."""
    publish_display_data({**widget._repr_mimebundle_(), **still, "text/plain": translated(still["text/plain"])})


def inline_html(text: str) -> str:
    """Plain text in which `code` may be marked. It is translated."""
    return re.sub(r"`(.*?)`", r"<code>\1</code>", escape(translated(text)))


def notice_html(text: str) -> str:
    style = "border-left:4px solid #E69F00;padding:0.3em 0.8em;line-height:1.5"
    return f'<div style="{style}">{inline_html(text)}</div>' if text else ""


def action_button(label: str, action: Callable[[], str], message: Any, meanwhile: str) -> Any:
    """The HTML widget `message` shows `meanwhile`, and then the HTML that `action` returns or why it did not finish."""
    import ipywidgets

    button = ipywidgets.Button(
        description=translated(label, is_label=True),
        button_style="primary",
        layout={"width": "auto", "align_self": "flex-start"},
    )

    def press(_: object) -> None:
        button.disabled, message.value = True, escape(translated(meanwhile, is_label=True))
        try:
            message.value = action()
        except KeyboardInterrupt:
            message.value = notice_html("Interrupted. Press the button again when you are ready.")
        except GpulabError as error:
            message.value = notice_html(str(error))
        except Exception as error:  # JupyterLab shows a widget's traceback only in its log
            message.value = notice_html(f"That failed: {error!r}")
            raise
        finally:
            button.disabled = False

    button.on_click(press)
    return button
