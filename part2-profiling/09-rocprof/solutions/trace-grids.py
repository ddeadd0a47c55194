import csv


def solve(path):
    """Return {kernel's name: the number of blocks in its smallest launch} for a kernel trace."""
    fewest = {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            blocks = 1
            for axis in "XYZ":
                blocks *= int(row[f"Grid_Size_{axis}"]) // int(row[f"Workgroup_Size_{axis}"])
            name = row["Kernel_Name"]
            fewest[name] = min(blocks, fewest.get(name, blocks))
    return fewest
