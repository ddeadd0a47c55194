import pandas as pd


def solve(folder):
    calls = pd.read_csv(folder / "run_hip_api_trace.csv")
    durations = calls.End_Timestamp - calls.Start_Timestamp
    whole = calls.End_Timestamp.max() - calls.Start_Timestamp.min()
    return {
        "launching": durations[calls.Function.str.contains("Launch")].sum(),
        "copying or waiting": durations[calls.Function.str.contains("Memcpy|Synchronize")].sum(),
        "own code": whole - durations.sum(),
    }
