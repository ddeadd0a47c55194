"""Forked processes that read a part of a long file. Where they fail, the reader goes on alone."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

T = TypeVar("T")


def usable_cores() -> int:
    """One in a worker of multiprocessing's own pool, which may start no process."""
    return 1 if multiprocessing.current_process().daemon else len(os.sched_getaffinity(0))


class Helpers:
    """They are forked when the first work comes, and each calls `setup` first. Close them."""

    def __init__(self, count: int, setup: Callable[[], object] | None = None) -> None:
        self._count, self._setup = count, setup
        self._pool: ProcessPoolExecutor | None = None

    def start(self, work: Callable[..., T], *arguments: Any) -> Future[T] | None:
        """None if the machine is short of memory or of processes."""
        if not self._count:
            return None
        others = multiprocessing.active_children()
        try:
            if not self._pool:
                self._pool = ProcessPoolExecutor(self._count, multiprocessing.get_context("fork"), self._setup)
            return self._pool.submit(work, *arguments)
        except (OSError, RuntimeError):
            for process in set(multiprocessing.active_children()) - set(others):
                process.kill()  # it would wait for work for ever, and Python's exit would wait for it
            self._count = 0
            return None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=bool(self._count), cancel_futures=True)


def result(work: Future[T] | None) -> T | None:
    """None if it never started, or its process was killed."""
    try:
        return work.result() if work else None
    except BrokenProcessPool:
        return None
