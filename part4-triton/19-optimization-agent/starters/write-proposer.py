def solve(parameters, history):
    """The next settings to try, or None. history is a list of (settings, score); a score of None means too large."""
    return {name: values[-1] for name, values in parameters.items()}
