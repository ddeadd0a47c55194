import json
import math


def stuck_from(steps, is_bad):
    """The first step of a bad stretch that lasts to the end, and for at least three steps."""
    stretch = []
    for row in steps:
        stretch = [*stretch, row["step"]] if is_bad(row) else []
    return stretch[0] if len(stretch) >= 3 else None


def solve(path):
    """path is a trainer_state.json. Return (trouble, step), or ("healthy", None)."""
    history = json.loads(path.read_text())["log_history"]
    steps = [row for row in history if "loss" in row]
    starts = {
        "nan-loss": next((row["step"] for row in steps if not math.isfinite(row["loss"])), None),
        "nan-gradient": stuck_from(steps, lambda row: not math.isfinite(row["grad_norm"])),
        "zero-loss": stuck_from(steps, lambda row: row["loss"] == 0),
    }
    found = [(trouble, step) for trouble, step in starts.items() if step is not None]
    return min(found, key=lambda pair: pair[1], default=("healthy", None))
