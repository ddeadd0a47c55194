import csv


def solve(path):
    """Return {kernel's name: the number of blocks in its smallest launch} for a kernel trace."""
    fewest = {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            fewest[row["Kernel_Name"]] = int(row["Grid_Size_X"])  # TODO
    return fewest
