def solve(parameters, history):
    """The next settings to try, or None. history is a list of (settings, score); a score of None means too large."""
    tried = [settings for settings, _ in history]
    too_large = [settings for settings, score in history if score is None]
    best, _ = min((entry for entry in history if entry[1] is not None), key=lambda entry: entry[1])
    for name, values in parameters.items():
        for value in values:
            proposal = {**best, name: value}
            hopeless = any(all(proposal[n] >= large[n] for n in large) for large in too_large)
            if proposal not in tried and not hopeless:
                return proposal
    return None
