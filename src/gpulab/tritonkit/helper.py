"""A process that has imported torch and Triton, and forks for each job, so that a notebook's check starts at once.

`run_job` goes through `run_child` unless `start` was called, which only notebooks and tests do. A job's fork is the
one that crashes or is killed, and the helper ends when its owner does.
"""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path

from gpulab.files import write_whole
from gpulab.hip.cache import cache_folder
from gpulab.machine.process import OUTPUT_LIMIT, Finished, is_confined, run_child

# Threads would not survive a fork, and blocks are too small to gain from them.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TRITON_INTERPRET": "0"}
_GRACE_SECONDS = 60  # for the helper to start
_helper: list[subprocess.Popen[str]] = []
_lock = threading.Lock()


def start() -> None:
    """Returns at once."""
    with _lock:
        if not _helper or _helper[0].poll() is not None:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            command, env = [sys.executable, "-P", "-u", "-m", __name__], {**os.environ, **_ENVIRONMENT}
            _helper[:] = [
                subprocess.Popen(command, stdin=subprocess.PIPE, text=True, env=env, start_new_session=True, **quiet)  # type: ignore[call-overload]
            ]


@atexit.register
def stop() -> None:
    with _lock:
        while _helper:
            with _helper.pop() as process:
                process.kill()


def run_job(module: str, folder: Path, seconds: float, env: Mapping[str, str], reads: Sequence[Path] = ()) -> Finished:
    """Call `main()` of that module in a process of its own, working in `folder`."""
    env = {**_ENVIRONMENT, **env}
    if _helper and not is_confined():
        start()
        shared = {"TRITON_CACHE_DIR": str(cache_folder() / "triton"), "TMPDIR": str(folder)}
        if finished := _forked(module, folder, seconds, {**os.environ, **env, **shared}):
            return finished
    env["TRITON_CACHE_DIR"] = str(folder / "triton-cache")
    return run_child([sys.executable, "-P", "-u", "-m", module], scratch=folder, reads=reads, seconds=seconds, env=env)


def _forked(module: str, folder: Path, seconds: float, env: Mapping[str, str]) -> Finished | None:
    """None if the helper has gone."""
    helper, outputs = _helper[0], [folder / "stdout", folder / "stderr"]
    assert helper.stdin
    with _lock, contextlib.suppress(OSError):
        print(json.dumps([module, str(folder), seconds, env]), file=helper.stdin, flush=True)
    exceeded, deadline = None, time.monotonic() + seconds + _GRACE_SECONDS
    try:
        while not (folder / "status").exists():
            if helper.poll() is not None and not (folder / "pid").exists():
                return None
            if sum(file.stat().st_size for file in outputs if file.exists()) > OUTPUT_LIMIT:
                exceeded = "output"
                _kill(folder)
            if time.monotonic() > deadline:  # the job has put off its alarm, or lost the fork that reports on it
                _kill(folder)
                return Finished(-signal.SIGKILL, "", "", "time")
            time.sleep(0.01)
    except KeyboardInterrupt:
        _kill(folder)
        raise
    status = int((folder / "status").read_text())
    stdout, stderr = (file.read_bytes()[:OUTPUT_LIMIT].decode(errors="replace") for file in outputs)
    return Finished(status, stdout, stderr, "time" if status == -signal.SIGALRM else exceeded)


def _kill(folder: Path) -> None:
    with contextlib.suppress(OSError):
        os.killpg(int((folder / "pid").read_text()), signal.SIGKILL)


def _job(module: str, folder: Path, seconds: float, env: Mapping[str, str]) -> int:
    import resource

    os.setsid()
    os.chdir(folder)
    for number, name in enumerate([os.devnull, "stdout", "stderr"]):
        os.dup2(os.open(name, os.O_RDWR | os.O_CREAT, 0o600), number)
    write_whole(folder / "pid", str(os.getpid()))
    os.environ.clear()
    os.environ.update(env)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        import_module(module).main()
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def _serve() -> None:
    import_module("gpulab.tritonkit.compiling")
    import_module("gpulab.tritonkit.private").prepare_compiler()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for line in sys.stdin:
        module, folder, seconds, env = json.loads(line)
        if os.fork():
            continue
        try:  # this fork only waits for the job's, and says how it ended
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if not (pid := os.fork()):
                os._exit(_job(module, Path(folder), seconds, env))
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            _kill(Path(folder))
            if Path(folder).is_dir():
                write_whole(Path(folder, "status"), str(status))
        finally:
            os._exit(0)


if __name__ == "__main__":
    _serve()
