import numpy as np


def solve(correct, old, new):
    """Keep the candidate? old[i] and new[i] are the times of pair i, in NumPy arrays."""
    if not correct or len(old) < 5:
        return False
    logs = np.log(old / new)
    error = logs.std(ddof=1) / len(logs) ** 0.5
    return bool(np.exp(logs.mean() - 3 * error) > 1.01)
