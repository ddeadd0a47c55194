import csv


def solve(path):
    """Return {kernel's name: hits / (hits + misses)}, with None for all if either counter never moved."""
    rates = {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            rates[row["Kernel_Name"]] = 1.0  # TODO: use Counter_Name and Counter_Value
    return rates
