import csv


def solve(path):
    """Return {kernel's name: (calls, total time in ns)} for a kernel trace."""
    totals = {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            name = row["Kernel_Name"]
            duration = int(row["End_Timestamp"]) - int(row["Start_Timestamp"])
            calls, total = totals.get(name, (0, 0))
            totals[name] = (calls + 1, total + duration)
    return totals
