import pandas as pd


def solve(folder):
    calls = pd.read_csv(folder / "run_hip_api_trace.csv")
    durations = calls.End_Timestamp - calls.Start_Timestamp
    launching = durations[calls.Function == "hipLaunchKernel"].sum()
    return {"launching": launching, "copying or waiting": 0, "own code": 0}
