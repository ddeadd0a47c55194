"""Runs `SCRIPT`, `-m MODULE` or `-c CODE` under torch.profiler, and logs its outermost operators for events.py.

It runs in the learner's own Python, so it imports nothing from gpulab.
"""

import os
import runpy
import sys
from typing import Any


def run(arguments: list[str]) -> None:
    if arguments[0] == "-c":
        sys.argv, sys.path[0] = ["-c", *arguments[2:]], ""
        exec(arguments[1], {"__name__": "__main__"})
    elif arguments[0] == "-m":
        sys.argv, sys.path[0] = arguments[1:], os.getcwd()
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = arguments, os.path.dirname(os.path.abspath(arguments[0]))
        runpy.run_path(arguments[0], run_name="__main__")


def log(events: Any) -> None:
    reached: dict[int, int] = {}  # by thread
    with open(os.path.join(os.environ["GPULAB_EVENTS"], "torch.events"), "w") as file:
        for event in sorted(events, key=lambda event: (event.start_ns(), -event.end_ns())):
            if "::" in event.name() and event.start_ns() >= reached.get(event.start_thread_id(), 0):
                reached[event.start_thread_id()] = event.end_ns()
                print("dispatches", event.name(), event.start_ns(), event.end_ns(), sep="\t", file=file)


def main() -> None:
    del sys.path[0]  # this folder, whose modules would hide others of the same name
    sys.path.insert(0, "")
    from torch.autograd.profiler import profile

    profiler: Any = profile(use_kineto=True)
    try:
        with profiler:
            run(sys.argv[1:])
    finally:
        log(profiler.kineto_results.events())


if __name__ == "__main__":
    main()
