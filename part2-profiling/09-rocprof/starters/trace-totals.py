import csv


def solve(path):
    """Return {kernel's name: (calls, total time in ns)} for a kernel trace."""
    totals = {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            totals[row["Kernel_Name"]] = (1, 0)  # TODO
    return totals
