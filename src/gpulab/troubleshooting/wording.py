"""An explanation as plain text."""

from gpulab.troubleshooting.explanation import Explanation
from gpulab.wrapping import wrapped


def _paragraph(margin: str, text: str) -> str:
    return wrapped(text, 100, margin, " " * len(margin))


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
