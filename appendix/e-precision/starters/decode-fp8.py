def solve(code, kind):
    """The value of an E4M3 byte, from 0 to 255. kind is "ocp" or "fnuz". For a NaN, return float("nan")."""
    return float(code)
