import pandas as pd


def solve(folder):
    kernels = pd.read_csv(folder / "run_kernel_trace.csv")
    copies = pd.read_csv(folder / "run_memory_copy_trace.csv")
    durations = kernels.End_Timestamp - kernels.Start_Timestamp
    hottest = durations.groupby(kernels.Kernel_Name).sum().max()
    work = pd.concat([kernels, copies])
    whole = work.End_Timestamp.max() - work.Start_Timestamp.min()
    return whole / (whole - hottest)
