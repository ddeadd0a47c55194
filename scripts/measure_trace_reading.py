"""Times `gpulab trace` on a made-up trace of a million dispatches, in each format. For docs/traces.md."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DISPATCHES = 1_000_000
NAMES = [
    f"void at::native::vectorized_elementwise_kernel<4, at::native::Operation{number}<float>, "
    f"std::array<char*, 3ul> >(int, at::native::Operation{number}<float>, std::array<char*, 3ul>)"
    for number in range(200)
]
HEADINGS = (
    "Kind,Agent_Id,Queue_Id,Stream_Id,Thread_Id,Dispatch_Id,Kernel_Id,Kernel_Name,Correlation_Id,Start_Timestamp,"
    "End_Timestamp,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count,Workgroup_Size_X,"
    "Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n"
)


def dispatches():
    rng = random.Random(0)
    for number in range(DISPATCHES):
        start = 1_550_151_853_029_637 + 10_000 * number + rng.randrange(30_000)  # so not quite in order
        yield number, rng.choice(NAMES), start, start + rng.randrange(1_000, 9_000)


def write_csv(path):
    with path.open("w") as file:
        file.write(HEADINGS)
        for n, name, start, end in dispatches():
            file.write(
                f'"KERNEL_DISPATCH","Agent 1",1,1,9,{n},7,"{name}",{n},{start},{end},0,0,8,0,16,64,1,1,1024,1,1\n'
            )


def write_resaved_csv(path):
    """As a spreadsheet saves it: a byte-order mark, CRLF, semicolons, a title, and a blank row here and there."""
    with path.open("w", encoding="utf-8-sig", newline="\r\n") as file:
        file.write("Kernels\n" + HEADINGS.replace(",", ";"))
        for n, name, start, end in dispatches():
            file.write(f"KERNEL_DISPATCH;Agent 1;1;1;9;{n};7;{name};{n};{start};{end};0;0;8;0;16;64;1;1;1024;1;1\n")
            file.write("" if n % 100_000 else ";" * 21 + "\n")


def write_rocpd(path):
    database = sqlite3.connect(path)
    columns = "dispatch_id, name, start, end, stream_id, grid_x, workgroup_x, lds_size, scratch_size, vgpr_count"
    database.execute(f"CREATE TABLE kernels ({columns})")
    database.executemany("INSERT INTO kernels VALUES (?, ?, ?, ?, 1, 1024, 64, 0, 0, 8)", dispatches())
    database.commit()
    database.close()


def write_chrome(path):
    with path.open("w") as file:
        file.write('{"schemaVersion": 1, "traceEvents": [\n')
        for n, name, start, end in dispatches():
            args = {"device": 0, "stream": 1, "correlation": n, "grid": [16, 1, 1], "block": [64, 1, 1]}
            event = {"ph": "X", "cat": "kernel", "name": name, "ts": start / 1000, "dur": (end - start) / 1000}
            file.write(("," if n else "") + json.dumps({**event, "args": args}) + "\n")
        file.write("]}")


def write_json(path):
    symbols = [{"kernel_id": number, "formatted_kernel_name": name} for number, name in enumerate(NAMES)]
    numbers, size = {name: number for number, name in enumerate(NAMES)}, {"x": 64, "y": 1, "z": 1}
    process = {"agents": [{"id": {"handle": 7}, "type": 2, "name": "gfx1100"}], "kernel_symbols": symbols}
    with path.open("w") as file:
        file.write(f'{{"rocprofiler-sdk-tool":[{json.dumps(process)[:-1]},"buffer_records":{{"kernel_dispatch":[')
        for n, name, start, end in dispatches():
            info = {"size": 72, "agent_id": {"handle": 7}, "queue_id": {"handle": 16}, "kernel_id": numbers[name]}
            info |= {"dispatch_id": n, "private_segment_size": 0, "group_segment_size": 0}
            record = {"size": 184, "kind": 11, "operation": 2, "thread_id": 9, "stream_id": {"handle": 0}}
            record |= {"correlation_id": {"internal": n, "external": 0}, "start_timestamp": start, "end_timestamp": end}
            record["dispatch_info"] = {**info, "workgroup_size": size, "grid_size": size}
            file.write(("," if n else "") + json.dumps(record, separators=(",", ":")))
        file.write("]}}]}")


WRITERS = {
    "kernel_trace.csv": write_csv,
    "resaved.csv": write_resaved_csv,
    "results.db": write_rocpd,
    "results.json": write_json,
    "torch.json": write_chrome,
}
for name, write in WRITERS.items():
    if sys.argv[1:] and name not in sys.argv[1:]:
        continue
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        write(path)
        began = time.perf_counter()
        child = subprocess.Popen([sys.executable, "-m", "gpulab", "trace", path, "--json"], stdout=subprocess.PIPE)
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
        seconds = time.perf_counter() - began
        assert sum(kernel["calls"] for kernel in json.loads(output)["kernels"]) == DISPATCHES
        print(
            f"{name}, {path.stat().st_size / 1e6:.0f} MB: {seconds:.1f} s "
            f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {usage.ru_maxrss * 1024 / 1e6:.0f} MB at the peak"
        )
