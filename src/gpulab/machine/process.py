"""The one place that starts compilers and learners' code: a child process with declared paths and limits."""

from __future__ import annotations

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gpulab.errors import GpulabError

OUTPUT_LIMIT = 4 << 20


@dataclass(frozen=True)
class Finished:
    exit_code: int  # negative: ended by that signal
    stdout: str
    stderr: str
    exceeded: str | None  # "time" or "output"

    @property
    def ending(self) -> str:
        if self.exit_code >= 0:
            return f"exited with status {self.exit_code}"
        return f"was ended by signal {-self.exit_code} ({signal.strsignal(-self.exit_code)})"


def run_child(
    command: Sequence[str | Path],
    *,
    scratch: Path,
    seconds: float,
    reads: Sequence[Path] = (),
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Run a command that needs the paths in `reads` and writes under `scratch`. Nothing it starts outlives it."""
    import resource  # absent on Windows, where gpulab must get far enough to name the route

    for path in reads:
        if not path.exists():
            raise GpulabError(f"{path} does not exist.")
    try:
        child = subprocess.Popen(
            command,
            cwd=cwd or scratch,
            env={**os.environ, "TMPDIR": str(scratch), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise GpulabError(f"Cannot start {command[0]}: {error.strerror}.") from None
    with child:
        try:
            with contextlib.suppress(OSError):
                resource.prlimit(child.pid, resource.RLIMIT_CORE, (0, 0))
                # Ends an endless loop even if this process is killed first, as by a kernel restart.
                cpu_seconds = int(seconds + 5) * len(os.sched_getaffinity(0))
                resource.prlimit(child.pid, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
            stdout, stderr, exceeded = _collect(child, time.monotonic() + seconds)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
    return Finished(child.returncode, stdout, stderr, exceeded)


def _collect(child: subprocess.Popen[bytes], deadline: float) -> tuple[str, str, str | None]:
    assert child.stdout and child.stderr
    outputs = {child.stdout.fileno(): bytearray(), child.stderr.fileno(): bytearray()}
    exceeded = None
    with selectors.DefaultSelector() as selector:
        for pipe in outputs:
            selector.register(pipe, selectors.EVENT_READ)
        while not exceeded:
            ended = child.poll() is not None
            ready = selector.select(0 if ended else 0.05 if selector.get_map() else 0.001)
            for key, _ in ready:
                if data := os.read(key.fd, 1 << 16):
                    outputs[key.fd] += data
                else:
                    selector.unregister(key.fd)
            if ended and not ready:
                break
            if sum(map(len, outputs.values())) > OUTPUT_LIMIT:
                exceeded = "output"
            elif time.monotonic() > deadline:
                exceeded = "time"
    stdout, stderr = (output.decode(errors="replace") for output in outputs.values())
    return stdout, stderr, exceeded
