"""An explanation as plain text."""

import textwrap

from gpulab.troubleshooting.explanation import Explanation


def _paragraph(margin: str, text: str) -> str:
    """Commands in backticks are never broken, so that they can be copied."""
    parts = text.split("`")
    parts[1::2] = [command.replace(" ", "\0") for command in parts[1::2]]
    lines = textwrap.wrap(
        "`".join(parts),
        width=100,
        initial_indent=margin,
        subsequent_indent=" " * len(margin),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines).replace("\0", " ")


def describe(explanation: Explanation) -> str:
    blocks = []
    for number, match in enumerate(explanation.matches, 1):
        lines = [f"{number}. {match.name}", _paragraph("   Cause: ", match.cause), _paragraph("   Fix:   ", match.fix)]
        blocks.append("\n".join([*lines, *([f"   See:   {match.source}"] if match.source else [])]))
    if not blocks:
        blocks.append("No known failure matches this log. `gpulab doctor` tests the machine itself.")
    elif len(blocks) > 1:
        blocks.insert(0, "Possible causes, most likely first:")
    if explanation.query:
        blocks.append(f"Search the issue trackers for:\n   {explanation.query}")
    return "\n\n".join(blocks)
