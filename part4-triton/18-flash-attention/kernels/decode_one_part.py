"""Decoding with the keys left whole, to show what cutting them gains."""

import decode


def solve(q, k, v, lengths, out):
    decode.solve(q, k, v, lengths, out, parts=1)
