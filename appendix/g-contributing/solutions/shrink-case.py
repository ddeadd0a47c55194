def solve(lines, program):
    """Return the few lines, in their order, without any one of which program.fails(...) is False."""
    size = len(lines)
    while size > 1:
        size = (size + 1) // 2
        start = 0
        while start < len(lines):
            rest = lines[:start] + lines[start + size :]
            if program.fails(rest):
                lines = rest  # the next piece has moved up to `start`
            else:
                start += size
    return lines
