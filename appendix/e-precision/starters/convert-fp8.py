def solve(codes, scales):
    """From OCP to FNUZ. codes is a uint8 array (rows, columns), and scales a float32 array (rows,)."""
    return codes, scales
