"""SIGKILL at any moment loses nothing that was acknowledged, and the daemon starts again.

The kernel keeps a dead process's writes, so this shows their order, and not that they are synced.
"""

import contextlib
import os
import random
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest

from api import TIMEOUT_SECONDS
from audit_log import records, segments, verify
from harness import Daemon, NewDaemon
from operations import FAILURES, OPERATIONS, Operations


def pause_after(event: Callable[[], object], rng: random.Random) -> None:
    """Returns from 30 µs to 30 ms after `event`: a commit takes about 1 ms."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not event():
        assert time.monotonic() < deadline
        time.sleep(0.0002)
    time.sleep(0.03 * 10 ** rng.uniform(-3, 0))


def next_record(daemon: Daemon) -> Callable[[], bool]:
    """True once the log has grown. A change is recorded just before it begins."""
    newest = segments(daemon)[-1]
    size, names = newest.stat().st_size, len(os.listdir(daemon.audit_dir))
    return lambda: newest.stat().st_size > size or len(os.listdir(daemon.audit_dir)) > names


def repeat(operation: Callable[[], None], has_ended: Callable[[], bool]) -> None:
    try:
        while not has_ended():
            operation()
    except FAILURES:
        if not has_ended():
            raise


def kill_during(operations: Operations, name: str, rng: random.Random) -> None:
    daemon, operation, ended = operations.daemon, getattr(operations, name), False
    operation()
    begun = next_record(daemon)
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(repeat, operation, lambda: ended)
        try:
            pause_after(lambda: begun() or work.done(), rng)
        finally:
            ended = True
        assert daemon.stop(signal.SIGKILL) == -signal.SIGKILL, daemon.log
        work.result()
    daemon.api.channel.close()


@contextlib.contextmanager
def killed_afterwards(daemon: Daemon, *flags: str) -> Iterator[None]:
    """Launches the daemon, without waiting until it is ready."""
    command = ["pqsignd", "--metrics-address=off", *flags]
    with subprocess.Popen(command, env=daemon.env, stderr=subprocess.PIPE) as process:
        try:
            yield
        finally:
            process.kill()
        assert process.wait() == -signal.SIGKILL, process.communicate()


def interruptions(daemon: Daemon) -> Counter[str]:
    """By event, the changes that the log shows as begun and never finished."""
    unfinished: Counter[str] = Counter()
    for record in records(daemon):
        if outcomes := [item["outcome"] for item in record.get("items", [])]:
            unfinished[record["event"]] += 1 if outcomes[0] == "BEGUN" else -1
    return +unfinished


@pytest.mark.parametrize("kills", [12, pytest.param(500, marks=pytest.mark.long)])
def test_kills_during_each_operation(new_daemon: NewDaemon, kills: int) -> None:
    daemon, rng = new_daemon(), random.Random(kills)
    operations = Operations(daemon, kills, daemon.home)
    for kill in range(kills):
        name = OPERATIONS[kill % len(OPERATIONS)]
        kill_during(operations, name, rng)
        if name == "destruction":  # The next start overwrites the secrets, so that is killed too.
            started = next_record(daemon)
            with killed_afterwards(daemon, *operations.flags):
                pause_after(started, rng)
        if kill % 25 == 5:
            operations.verify_log()  # As the crash left it.
        operations.start()
    for _ in range(50):  # By chance, a dozen kills can all fall between changes.
        if interruptions(daemon):
            break
        kill_during(operations, "creation", rng)
        operations.start()
    operations.check("OK")
    print(f"{operations.ledger}. Interrupted: {dict(interruptions(daemon))}")
    assert interruptions(daemon)


@pytest.mark.parametrize("kills", [4, pytest.param(60, marks=pytest.mark.long)])
def test_kills_during_the_first_start(kills: int) -> None:
    rng = random.Random(kills)
    for kill in range(kills):
        with contextlib.closing(Daemon()) as daemon:
            made = [daemon.data_dir / name for name in ("", "keys.db", "audit", "audit.key")]
            with killed_afterwards(daemon):
                pause_after(made[kill % len(made)].exists, rng)
            daemon.start().api.KeyGen(name="a")
            assert daemon.api.Sign(key="a", message=b"").signature
            verify(daemon)
