def solve(old, new):
    """Return "faster", "slower" or "cannot tell". old[i] and new[i] are the times of trial i, in NumPy arrays."""
    return "faster" if new.mean() < old.mean() else "slower"
