import numpy as np


def solve(exact, stock, ours):
    def drift(got):
        return np.linalg.norm(got - exact, axis=2) / np.linalg.norm(exact, axis=2)

    limits = 4 * np.maximum(drift(stock).max(axis=1), 2.0**-11)
    over = np.argwhere(~(drift(ours) <= limits[:, None]))  # a NaN is not within any limit
    return tuple(over[0].tolist()) if len(over) else None
