def solve(old, new):
    """Return "faster", "slower" or "cannot tell". old[i] and new[i] are the times of trial i, in NumPy arrays."""
    gains = old / new - 1
    margin = 3 * gains.std(ddof=1) / len(gains) ** 0.5
    if abs(gains.mean()) <= margin:
        return "cannot tell"
    return "faster" if gains.mean() > 0 else "slower"
