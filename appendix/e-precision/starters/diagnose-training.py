import json


def solve(path):
    """path is a trainer_state.json. Return (trouble, step), or ("healthy", None)."""
    history = json.loads(path.read_text())["log_history"]
    print(history[0])
    return "healthy", None
