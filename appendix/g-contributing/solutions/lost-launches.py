import gzip
import json
from collections import Counter


def solve(path):
    """Return {call's name: how many such launches have no kernel in the trace}. Leave out the names with none."""
    with gzip.open(path, "rt") as file:
        events = json.load(file)["traceEvents"]
    recorded = {event["args"]["correlation"] for event in events if event.get("cat") == "kernel"}
    launches = [event for event in events if event.get("cat") == "cuda_runtime" and "Launch" in event["name"]]
    return dict(Counter(event["name"] for event in launches if event["args"]["correlation"] not in recorded))
