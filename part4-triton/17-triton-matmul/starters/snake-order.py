def solve(tile_rows, tile_cols, group):
    """The (row, column) of each program's tile, in the order of the programs."""

    def tile_of(program):
        return program // tile_cols, program % tile_cols  # row by row

    return [tile_of(program) for program in range(tile_rows * tile_cols)]
