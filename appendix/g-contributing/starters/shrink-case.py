def solve(lines, program):
    """Return the few lines, in their order, without any one of which program.fails(...) is False."""
    for line in list(lines):  # right, but it runs the program once for every line
        rest = [other for other in lines if other != line]
        if program.fails(rest):
            lines = rest
    return lines
