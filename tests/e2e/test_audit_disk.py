"""A disk that is full or stuck stops signing, shows in health, and needs no restart."""

import contextlib
import errno
import os
import resource
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from audit_log import challenge, items, logged_challenges, segments, verify
from harness import MIB, Daemon, NewDaemon, all_keys, fails, needs_root, wait_until


@contextlib.contextmanager
def own_disk(daemon: Daemon, *source: str | Path) -> Iterator[None]:
    """Runs the daemon, with the key "a", and with its audit folder on a new file system."""
    daemon.audit_dir.mkdir(parents=True)
    if subprocess.run(["mount", *source, daemon.audit_dir]).returncode != 0:
        pytest.skip("cannot mount here")
    try:
        daemon.start("--audit-timeout-seconds", "4").api.KeyGen(name="a")
        yield
        assert daemon.stop() == 0
        verify(daemon)
    finally:
        subprocess.run(["umount", "--lazy", daemon.audit_dir], check=True)


def assert_outage(daemon: Daemon, cause: str) -> None:
    api = daemon.api
    for call in (
        lambda: api.BatchSign(requests=[{"key": "a", "message": b""}] * 64),
        lambda: api.Sign(key="a", message=b""),
        lambda: api.upload([{"header": {"key": "a"}}]),
        lambda: api.KeyGen(name="unrecorded"),
    ):
        with fails("UNAVAILABLE", f"the audit log cannot be written: .*{cause}"):
            call()
    assert [key.name for key in all_keys(api)] == ["a"]
    assert not api.Verify(key="a", message=b"").valid
    assert b"is not serving" in daemon.cli("health").stderr
    assert daemon.metric("pqsign_audit_healthy") == 0


def assert_recovers(daemon: Daemon) -> None:
    wait_until(lambda: daemon.cli("health").returncode == 0, "health")
    assert challenge(daemon.api.Sign(key="a", message=b"").signature) in logged_challenges(daemon)
    assert len(items(daemon, "BatchSign")) == 64  # Made, though never sent.
    verify(daemon)


@needs_root
def test_a_full_disk(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    with own_disk(daemon, "-t", "tmpfs", "-o", "size=1m", "tmpfs"):
        assert 0 < daemon.metric("pqsign_audit_free_bytes") < MIB
        filler = daemon.audit_dir / "filler"
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            filler.write_bytes(bytes(2 * MIB))
        assert daemon.metric("pqsign_audit_free_bytes") == 0
        assert_outage(daemon, "No space left")
        filler.unlink()
        assert_recovers(daemon)


@needs_root
def test_a_stuck_disk(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    image = daemon.home / "disk"
    subprocess.run(["mkfs.ext4", "-q", image, "8M"], check=True)
    with own_disk(daemon, "-o", "loop", image):
        assert daemon.audit_dir.is_mount()  # Or this would freeze the machine's own disk.
        subprocess.run(["fsfreeze", "--freeze", daemon.audit_dir], check=True)
        try:
            assert_outage(daemon, "has not answered for 4 s")
        finally:
            subprocess.run(["fsfreeze", "--unfreeze", daemon.audit_dir], check=True)
        assert_recovers(daemon)


def test_a_write_that_stops_halfway(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    _, hard = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE)
    size = segments(daemon)[0].stat().st_size
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (size + 100, hard))
    assert_outage(daemon, "File too large")
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (hard, hard))
    assert_recovers(daemon)


def test_nothing_is_destroyed_unrecorded(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start("--destroy-delay-seconds", "3")
    daemon.api.KeyGen(name="a")
    for _ in range(4):  # The log outgrows the store, so that a limit on size stops only the log.
        daemon.api.BatchSign(requests=[{"key": "a", "message": b""}] * 512)
    daemon.api.DestroyKey(name="a")
    _, hard = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (segments(daemon)[0].stat().st_size, hard))
    wait_until(lambda: "A destruction is put off" in daemon.log, "the sweep")
    assert b"to be destroyed" in daemon.cli("key", "list").stdout
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (hard, hard))
    wait_until(lambda: "Destroyed version 1" in daemon.log, "the destruction")


def test_nothing_is_signed_into_a_deleted_segment(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    [file] = segments(daemon)
    copy = file.read_bytes()
    file.unlink()
    with fails("UNAVAILABLE", "was deleted"):
        daemon.api.BatchSign(requests=[{"key": "a", "message": b""}] * 64)
    file.write_bytes(copy)
    assert_recovers(daemon)
    assert len(segments(daemon)) == 2
