"""What a process uses. None of it depends on how busy the machine is, as wall time would."""

import ctypes
import os
import resource
import shlex
import subprocess
import time
from typing import NamedTuple, Self

from api import TIMEOUT_SECONDS
from harness import Daemon


def cpu_seconds(pid: int) -> float:
    """Of all its threads, since it started."""
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value)


def descriptors(pid: int) -> int:
    """Only root can list the daemon's, but from Linux 6.2 the folder's size is their number."""
    folder = f"/proc/{pid}/fd"
    return os.stat(folder).st_size or len(os.listdir(folder))


class Run(NamedTuple):
    status: int
    said: str
    cpu_seconds: float


def run_capped(daemon: Daemon, line: str, memory: int) -> Run:
    """Runs a command in the daemon's home. Stacks count as `memory`, so they are kept small."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(
        ["prlimit", f"--data={memory}", "--stack=1048576", "--cpu=20", *shlex.split(line)],
        env=daemon.env,
        cwd=daemon.home,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(result.returncode, (result.stdout + result.stderr).decode(errors="replace"), used)


class Cost:
    """What the daemon spends during a `with` block."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon

    def __enter__(self) -> Self:
        self._cpu, self._peak = cpu_seconds(self._daemon.pid), self._daemon.memory_use("VmHWM")
        return self

    def __exit__(self, *_: object) -> None:
        self.cpu_seconds = cpu_seconds(self._daemon.pid) - self._cpu
        self.memory = self._daemon.memory_use("VmHWM") - self._peak  # The rise of its peak.
