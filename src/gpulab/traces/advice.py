"""What to do about a trace, in the order that pays: keep the GPU busy, clear the data path, and then the kernel."""

from dataclasses import dataclass

from gpulab.traces.activity import Activity
from gpulab.traces.contents import Contents
from gpulab.traces.frames import BLOCK, GRID, TO_DEVICE, TO_HOST
from gpulab.traces.names import clipped
from gpulab.traces.units import duration

BUSY_ENOUGH = 0.8
COPY_SHARE = 0.2
SMALL_KERNEL_NS = 10_000
FEW_BLOCKS = 32  # fewer than the compute units of any card that the course is meant for
QUESTIONS = {"busy": "Is the GPU busy?", "data": "Is the data path clear?", "kernel": "Is the kernel fast?"}
_WAITS = r"(hip|cuda)((Device|Stream|Event)Synchronize|Memcpy(WithStream|DtoH|HtoD)?)$"
_ALLOCATIONS = r"(hip|cuda)(Malloc|Free|HostMalloc|HostAlloc|MallocHost|HostFree|FreeHost)$"


@dataclass(frozen=True)
class Advice:
    topic: str  # a key of QUESTIONS
    problem: bool | None  # None: the trace cannot tell
    text: str


def advise(recording: Contents) -> tuple[Advice, ...]:
    if not recording.gpu_time:
        launches = "Each launch" if (count := len(recording.dispatches)) < 2 else f"Each of the {count:,} launches"
        return (
            Advice("busy", None, f"Only a GPU can tell. {launches} costs time."),
            Advice("data", None, "Only a GPU can tell. Look above for copies that are repeated in a loop."),
            Advice("kernel", None, "Only a GPU can tell. `gpulab run --json` counts a kernel's traffic and conflicts."),
        )
    # With several GPUs, the busiest sets the pace.
    activity = recording.activity[0] if recording.activity else None
    busy, data = _busy(recording, activity), _data(recording, activity)
    return busy, data, _kernel(recording, activity, waiting=bool(busy.problem or data.problem))


def _record_with(recording: Contents, flags: str) -> str:
    """`flags` are rocprofv3's, which is of no use on another vendor's GPU."""
    if recording.source.startswith("rocprofv3"):
        return f"Record with `{flags}`"
    if "torch.profiler" in recording.source:
        return "Record with `activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]`"
    return f"Record with `rocprofv3 {flags}`" if recording.is_amd else "Record with `gpulab profile`"


def _busy(recording: Contents, activity: Activity | None) -> Advice:
    if activity is None:
        why = "Counters make kernels run one by one" if len(recording.counters) else "This has no kernel timeline"
        again = _record_with(recording, "--kernel-trace")
        return Advice("busy", None, f"{why}, so it cannot tell. {again} and no counters.")
    kernels = recording.dispatches.loc[recording.dispatches["gpu"] == activity.gpu, ["duration_ns"]]
    if len(kernels) == 1 and not activity.gaps:
        return Advice("busy", None, "One dispatch cannot tell. Trace several rounds of the real work.")
    if activity.busy_share >= BUSY_ENOUGH:
        return Advice("busy", False, f"Yes, for {activity.busy_share:.0%} of the time.")

    said = [f"No: it is idle for {1 - activity.busy_share:.0%} of the time, {duration(activity.idle_ns)}."]
    longest = activity.gaps[0]
    if longest.duration_ns > activity.idle_ns / 2:
        host = f", while the host was in {longest.host_call}" if longest.host_call else ""
        said.append(
            f"Most of that is one gap before {clipped(longest.before)}{host}. If that is start-up, judge what follows."
        )
    calls = recording.calls
    calls = calls[calls["start_ns"].between(activity.start_ns, activity.start_ns + activity.span_ns)]
    waits, allocations = (calls[calls["name"].str.match(pattern).astype(bool)] for pattern in (_WAITS, _ALLOCATIONS))
    if len(allocations) >= 4 and allocations["duration_ns"].sum() > activity.idle_ns / 10:
        spent = duration(allocations["duration_ns"].sum())
        said.append(f"The host allocates or frees {len(allocations):,} times, for {spent}: allocate once, and reuse.")
    if len(waits) >= max(4, len(kernels) / 20):
        said.append(f"The host waits for the GPU {len(waits):,} times, and each wait empties the queue: wait less.")
    launch_bound = len(kernels) >= 20 and longest.duration_ns <= activity.idle_ns / 2
    if launch_bound and (median := kernels["duration_ns"].median()) < SMALL_KERNEL_NS:
        said.append(
            f"Half of the {len(kernels):,} kernels take {duration(median)} or less, about the cost of a launch: "
            "fuse them, give each more work, or replay them as a graph."
        )
    in_calls = (calls["end_ns"].clip(upper=activity.start_ns + activity.span_ns) - calls["start_ns"]).sum()
    if not len(recording.calls):
        said.append(f"{_record_with(recording, '--hip-trace')} to see what the host was doing.")
    elif activity.short_gaps_ns < activity.idle_ns / 2 and activity.span_ns - in_calls > activity.idle_ns / 2:
        said.append("In the long gaps the host is mostly in its own code: speed that up, or overlap it with the GPU.")
    return Advice("busy", True, " ".join(said))


def _data(recording: Contents, activity: Activity | None) -> Advice:
    copies = recording.copies[recording.copies["direction"].isin([TO_DEVICE, TO_HOST])]
    if activity is None:
        return Advice(
            "data", None, f"This cannot tell. {_record_with(recording, '--kernel-trace --memory-copy-trace')}."
        )
    # The runtime makes small copies with kernels of its own.
    own = [kernel for kernel in recording.kernels if kernel.name.startswith("__amd_rocclr_copy")]
    hidden = sum(kernel.total_ns or 0 for kernel in own) // len(recording.activity)
    exposed = activity.busy_ns - activity.kernel_ns + hidden
    share = exposed / max(activity.busy_ns, 1)
    if share < COPY_SHARE:
        if not len(recording.copies) and recording.source.startswith("rocprof"):
            return Advice("data", None, "No copies are here. Either there were none, or `--memory-copy-trace` was off.")
        return Advice("data", False, f"Yes: copies that no kernel hides take {share:.0%} of the busy time.")
    count = len(recording.copies) + sum(kernel.calls for kernel in own)
    said = [
        f"No: {count:,} copies take {duration(exposed)} with no other work beside them, {share:.0%} of the busy time.",
        "Keep data on the GPU between kernels, and overlap the copies that remain on a second stream.",
    ]
    if pageable := int((copies["host_memory"] == "pageable").sum()):
        said.append(f"{pageable:,} use pageable host memory: pin it (hipHostMalloc, or pin_memory in torch).")
    elif len(copies) and not (copies["host_memory"] == "pinned").any():
        said.append("Check that the host memory is pinned.")
    return Advice("data", True, " ".join(said))


def _kernel(recording: Contents, activity: Activity | None, waiting: bool) -> Advice:
    total = sum(kernel.total_ns or 0 for kernel in recording.kernels)
    own = [kernel for kernel in recording.kernels if not kernel.name.startswith("__amd_rocclr_")]
    if not total or not own:
        return Advice("kernel", None, "This holds no times of the program's kernels.")
    top, spent = own[0], own[0].total_ns or 0
    opening = "Leave this until last." if waiting else "Look here."
    said = [opening, f"{clipped(top.name)} has {spent / total:.0%} of the kernel time."]
    if activity:
        whole = sum(each.span_ns for each in recording.activity)
        said.append(f"Twice as fast, it would save at most {min(spent / whole, 1) / 2:.1%} of the trace.")
    rows = recording.dispatches[recording.dispatches["full_name"] == top.full_name]
    if len(rows):
        row = rows.loc[rows["duration_ns"].idxmax()]
        known = row[[*GRID, *BLOCK, "scratch_bytes", "lds_bytes"]].dropna()
        if "grid_x" in known and "block_x" in known:
            threads, block = (known.reindex(names).dropna().prod() for names in (GRID, BLOCK))
            if block and threads / block < FEW_BLOCKS:
                said.append(f"Its grid of {threads / block:.0f} block(s) leaves most compute units empty.")
            if block % 32:
                said.append(f"Its blocks of {block} threads leave lanes of a wave unused.")
        if known.get("scratch_bytes"):
            said.append(f"It uses {known['scratch_bytes']:,} bytes of scratch a thread: see `gpulab isa` for spills.")
        if known.get("lds_bytes") and not waiting:
            said.append("It uses LDS: `gpulab run --target cpu --json` counts its bank conflicts.")
    if not waiting:
        said.append("Divide its bytes and its operations by its time, and compare them with the card's ceilings.")
    return Advice("kernel", not waiting, " ".join(said))
