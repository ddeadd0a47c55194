def solve(batches, threshold):
    """The mean of the scores that reach the threshold, as a Python number, or 0 if none does."""
    total, matches = 0, 0
    for scores in batches:
        good = scores >= threshold
        if good.any():
            total += scores[good].sum()
            matches += good.sum().item()
    return float(total / matches) if matches else 0.0
