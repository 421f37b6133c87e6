"""A disk that fills during any operation gives a clear error, and loses nothing."""

import itertools
import random
import re
import signal

import pytest

from audit_log import verify
from custody import ok, refused, shares
from harness import Daemon, NewDaemon, wait_until
from ledger import stored_versions
from operations import FAILURES, OPERATIONS, Operations
from small_disk import small_disk

NAMES_THE_CAUSE = "No space left on device|disk is full"


def await_health(daemon: Daemon) -> None:
    wait_until(lambda: daemon.metric("pqsign_audit_healthy") == 1, "the log to recover")


def run_out_of_room(operations: Operations, name: str) -> None:
    with pytest.raises(FAILURES, match=NAMES_THE_CAUSE):
        for _ in range(1000):
            getattr(operations, name)()


@pytest.mark.parametrize("log", ["beside the store", "on its own disk"])
@pytest.mark.parametrize("turns", [1, pytest.param(15, marks=pytest.mark.long)])
def test_during_each_operation(new_daemon: NewDaemon, log: str, turns: int) -> None:
    daemon, rng = new_daemon(), random.Random(turns)
    names = list(OPERATIONS)
    with small_disk(daemon) as disk:
        if log == "on its own disk":  # Or the log would nearly always fail before the store.
            (daemon.home / "audit").mkdir()
            daemon.audit_dir.parent.mkdir()
            daemon.audit_dir.symlink_to(daemon.home / "audit")
            names.remove("signing")
        operations = Operations(daemon, turns, disk.folder, disk.root)
        ends = [None, signal.SIGKILL, signal.SIGTERM]
        for turn, (place, name) in itertools.product(range(turns), enumerate(names)):
            # A backup frees its room again, and the smallest takes three pages.
            disk.fill(pages_left=rng.randrange(3 if name == "backup" else rng.choice([1, 4, 24])))
            run_out_of_room(operations, name)
            assert daemon.api.ListKeys().keys
            if end := ends[(turn + place) % len(ends)]:
                assert daemon.stop(end) in (0, -signal.SIGKILL), daemon.log
                operations.start()
                assert daemon.api.ListKeys().keys
            disk.make_room()
            await_health(daemon)
            getattr(operations, name)()
        # A change's outcome waits in memory for room, so after a stop only its start is on record.
        operations.check("BEGUN")
        print(operations.ledger)


@pytest.mark.parametrize("step", [14, pytest.param(1, marks=pytest.mark.long)])
def test_during_the_first_start(new_daemon: NewDaemon, step: int) -> None:
    started = []
    for pages in range(0, 43, step):
        daemon = new_daemon()
        with small_disk(daemon) as disk:
            disk.fill(pages)
            try:
                started.append(daemon.start().stop())
            except AssertionError:
                assert daemon.wait() == 1
                assert re.search(NAMES_THE_CAUSE, daemon.log), daemon.log
            disk.make_room()
            daemon.start().api.KeyGen(name="a")
            assert daemon.api.Sign(key="a", message=b"").signature
            verify(daemon)
            assert daemon.stop() == 0
    assert set(started) == {0}


def test_a_restore_is_whole_or_nothing(daemon: Daemon, new_daemon: NewDaemon) -> None:
    for call in [daemon.api.begin("KeyGen", name=f"k{i}") for i in range(100)]:
        call.result()
    ok(daemon, "backup", "init", "recovery")
    ok(daemon, "backup", "create", "backup")
    recovery = shares(daemon.home / "recovery", 1, 2, 3)
    restore = ["backup", "restore", daemon.home / "backup", "--recovery-share", *recovery]
    spare = new_daemon()
    with small_disk(spare) as disk:
        spare.start()
        for pages in (20, 80):  # The upload fails, and then the transaction.
            disk.fill(pages)
            assert re.search(NAMES_THE_CAUSE, refused(spare, *restore))
            assert not stored_versions(spare)
            disk.make_room()
            await_health(spare)
        ok(spare, *restore)
        assert stored_versions(spare) == stored_versions(daemon)
