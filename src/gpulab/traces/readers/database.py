"""SQLite files: rocprofv3's rocpd, through its documented views, and the legacy rocprof's tables."""

import multiprocessing
import os
import sqlite3
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd

from gpulab.errors import GpulabError
from gpulab.traces.frames import BLOCK, GRID, TO_HOST, direction, frame
from gpulab.traces.readers.columns import Columns
from gpulab.traces.recording import Recording

MAGIC = b"SQLite format 3\0"
ROWS_ALONE = 200_000
_TIMES = {"start_ns": "start", "end_ns": "end", "stream": "stream_id", "correlation": "stack_id"}
_KERNELS = {
    **_TIMES,
    "full_name": "name",
    "gpu": "agent_abs_index",
    **{name: name for name in GRID},
    **{name: name.replace("block", "workgroup") for name in BLOCK},
    "lds_bytes": "lds_size",
    "scratch_bytes": "scratch_size",
    "vgprs": "vgpr_count",
    "sgprs": "sgpr_count",
}
_COPIES = {**_TIMES, "direction": "name", "bytes": "size", "gpu": "dst_agent_abs_index", "from": "src_agent_abs_index"}
_COUNTERS = {"dispatch": "dispatch_id", "full_name": "kernel_name", "counter": "counter_name", "value": "value"}
_LEGACY = {"start_ns": "BeginNs", "end_ns": "EndNs", "gpu": "dev-id", "stream": "queue-id", "correlation": "Index"}


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def _fetch(path: Path, query: str, names: list[str], limit: int, offset: int) -> Columns:
    gathered = Columns()
    with closing(_open(path)) as database:
        cursor = database.execute(query, (limit, offset))
        while rows := cursor.fetchmany(1000):
            gathered.add(dict(zip(names, zip(*rows, strict=True), strict=True)))
    return gathered


def read(path: Path) -> Recording:
    try:
        with closing(_open(path)) as database:
            names = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            if names & {"kernels", "top_kernels", "counters_collection", "memory_copies", "regions"}:
                return _rocpd(database)
            if names & {"OPS", "A", "HIP"}:
                return _legacy(database)
    except sqlite3.Error as error:
        raise GpulabError(f"{path} is a truncated or damaged database ({error}).") from None
    raise GpulabError(f"{path} is a database with no `kernels` view, so it holds no timings or counters of rocprof's.")


def _select(database: sqlite3.Connection, kind: str, view: str, wanted: Mapping[str, str]) -> pd.DataFrame:
    """Versions differ in their columns, so this takes those that are there."""
    present = {row[1] for row in database.execute(f'PRAGMA table_info("{view}")')}
    columns = {ours: theirs for ours, theirs in wanted.items() if theirs in present}
    gathered = Columns()
    if columns:
        query = f'SELECT {", ".join(f"[{name}]" for name in columns.values())} FROM "{view}" LIMIT ? OFFSET ?'
        (count,) = database.execute(f'SELECT count(*) FROM "{view}"').fetchone()
        file = Path(database.execute("PRAGMA database_list").fetchone()[2])
        fetch = partial(_fetch, file, query, list(columns))
        if count <= ROWS_ALONE or len(os.sched_getaffinity(0)) < 2:
            gathered = fetch(-1, 0)
        else:  # turning rows into Python objects is most of the work, so another core takes half
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
                second_half = pool.submit(fetch, -1, count // 2)
                gathered = fetch(count // 2, 0)
                gathered.extend(second_half.result())
    table = gathered.table()
    if "from" in table and "gpu" in table:
        to_host = table["direction"].astype(str).map(direction) == TO_HOST
        table["gpu"] = table["gpu"].astype(object).mask(to_host, table["from"].astype(str))
    if "total_us" in table:
        table["total_ns"] = (table["total_us"] * 1000).round()
    return frame(kind, table)


def _rocpd(database: sqlite3.Connection) -> Recording:
    dispatches = _select(database, "dispatches", "kernels", _KERNELS)
    totals = {} if len(dispatches) else {"full_name": "name", "calls": "total_calls", "total_us": "total_duration"}
    try:
        products = database.execute("SELECT DISTINCT product_name FROM rocpd_info_agent WHERE type = 'GPU'").fetchall()
    except sqlite3.OperationalError:
        products = []
    return Recording(
        "rocprofv3's rocpd database",
        ", ".join(name for (name,) in products if name),
        dispatches=dispatches,
        copies=_select(database, "copies", "memory_copies", _COPIES),
        calls=_select(database, "calls", "regions", {**_TIMES, "name": "name", "thread": "tid"}),
        counters=_select(database, "counters", "counters_collection", _COUNTERS),
        kernel_totals=_select(database, "kernel_totals", "top_kernels", totals),
    )


def _legacy(database: sqlite3.Connection) -> Recording:
    dispatches = _select(database, "dispatches", "OPS", {**_LEGACY, "full_name": "Name"})
    if not len(dispatches):  # without --hip-trace, the rows of results.csv are in a table called A
        dispatches = _select(database, "dispatches", "A", {**_LEGACY, "full_name": "KernelName", "gpu": "gpu-id"})
    return Recording(
        "rocprof's database",
        dispatches=dispatches,
        copies=_select(database, "copies", "COPY", {**_LEGACY, "direction": "Name"}),
        calls=_select(database, "calls", "HIP", {**_LEGACY, "name": "Name", "thread": "tid"}),
    )
