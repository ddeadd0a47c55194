import csv
from collections import Counter


def solve(path):
    """Return {kernel's name: hits / (hits + misses)}, with None for all if either counter never moved."""
    hits, misses = Counter(), Counter()
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            if row["Counter_Name"] == "GL2C_HIT_sum":
                hits[row["Kernel_Name"]] += float(row["Counter_Value"])
            elif row["Counter_Name"] == "GL2C_MISS_sum":
                misses[row["Kernel_Name"]] += float(row["Counter_Value"])
    alive = any(hits.values()) and any(misses.values())
    return {name: hits[name] / (hits[name] + misses[name]) if alive else None for name in hits}
