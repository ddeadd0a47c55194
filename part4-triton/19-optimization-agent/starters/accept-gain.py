def solve(correct, old, new):
    """Keep the candidate? old[i] and new[i] are the times of pair i, in NumPy arrays."""
    return bool(new.min() < old.min())
