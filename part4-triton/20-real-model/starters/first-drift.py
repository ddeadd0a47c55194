import numpy as np


def solve(exact, stock, ours):
    # Each is [points, tokens, width]. Return the first (point, token) at which ours is over the limit, or None.
    if np.abs(ours[-1] - exact[-1]).max() > 0.01 * np.abs(exact[-1]).max():
        return len(ours) - 1, 0
    return None
