# The example variant. Yours differs: `gpulab variant my-trace` states it.
import csv

WARM_UP = 39
SHORTEST = 2112
OVERHEAD = 136


def solve(path):
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    rows.sort(key=lambda row: int(row["Start_Timestamp"]))
    groups = {}
    for row in rows[WARM_UP:]:
        duration = int(row["End_Timestamp"]) - int(row["Start_Timestamp"])
        if duration >= SHORTEST:
            groups.setdefault(row["Workgroup_Size_X"], []).append(duration - OVERHEAD)
    return {key: [len(durations), min(durations)] for key, durations in groups.items()}
