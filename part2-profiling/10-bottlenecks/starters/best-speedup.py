import pandas as pd


def solve(folder):
    kernels = pd.read_csv(folder / "run_kernel_trace.csv")
    durations = kernels.End_Timestamp - kernels.Start_Timestamp
    hottest = durations.groupby(kernels.Kernel_Name).sum().max()
    whole = durations.sum()  # is this how long the program took?
    return whole / (whole - hottest)
