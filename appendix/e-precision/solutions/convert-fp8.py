def solve(codes, scales):
    """From OCP to FNUZ. codes is a uint8 array (rows, columns), and scales a float32 array (rows,)."""
    converted = codes.copy()
    converted[codes == 0x80] = 0x00  # minus zero would become NaN
    converted[(codes & 0x7F) == 0x7F] = 0x80  # NaN would become 240
    return converted, scales * 2
