def solve(tile_rows, tile_cols, group):
    """The (row, column) of each program's tile, in the order of the programs."""

    def tile_of(program):
        number, place = divmod(program, group * tile_cols)
        top = number * group
        height = min(group, tile_rows - top)
        col = place // height
        return top + place % height, tile_cols - 1 - col if number % 2 else col

    return [tile_of(program) for program in range(tile_rows * tile_cols)]
