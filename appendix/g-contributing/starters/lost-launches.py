import gzip
import json


def solve(path):
    """Return {call's name: how many such launches have no kernel in the trace}. Leave out the names with none."""
    with gzip.open(path, "rt") as file:
        events = json.load(file)["traceEvents"]
    lost = {}
    for event in events:
        if event.get("cat") == "cuda_runtime":
            lost[event["name"]] = 1  # TODO
    return lost
