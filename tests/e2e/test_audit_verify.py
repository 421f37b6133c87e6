"""`pqsign audit verify` on logs that were altered, torn or moved."""

import contextlib
import json
import random
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator

import pytest

from audit_log import fill_segment, pin, rechain, records, segments, verify
from harness import MIB, Daemon, NewDaemon
from stored_format import snapshot


class Sample:
    """A short log from a daemon that stopped cleanly. Record n is `lines[n - 1]`."""

    def __init__(self, daemon: Daemon) -> None:
        daemon.start().api.KeyGen(name="a")
        for _ in range(10):
            daemon.api.Sign(key="a", message=b"")
        daemon.stop()
        self.daemon = daemon
        self.pinned = pin(daemon)
        self.file = segments(daemon)[0]
        self.lines = self.file.read_bytes().splitlines(keepends=True)
        self.sign = records(daemon, "Sign")[4]["seq"]

    def verify(self, lines: list[bytes], *flags: str, status: int = 1) -> str:
        self.file.write_bytes(b"".join(lines))
        return verify(self.daemon, self.daemon.audit_dir, *self.pinned, *flags, status=status)


@pytest.fixture(scope="module")
def log() -> Iterator[Sample]:
    with contextlib.closing(Daemon()) as daemon:
        yield Sample(daemon)


def test_it_says_whether_the_signer_was_checked(log: Sample, daemon: Daemon) -> None:
    said = log.verify(log.lines, status=0)
    assert f"OK: records 1 to {len(log.lines)}\nSigned by the given key.\nLast checkpoint" in said
    assert "consistency only" in verify(log.daemon, log.daemon.data_dir)
    assert "other than the given key" in verify(daemon, daemon.audit_dir, *log.pinned, status=1)


def test_a_changed_byte_names_its_record(log: Sample) -> None:
    rng = random.Random(1)
    for index in range(len(log.lines)):
        line = bytearray(log.lines[index])
        line[rng.randrange(len(line) - 1)] ^= 1 << rng.randrange(8)
        said = log.verify([*log.lines[:index], bytes(line), *log.lines[index + 1 :]])
        assert f".jsonl:{index + 1}: record {index + 1} " in said


def test_removed_reordered_and_repeated_records_are_named(log: Sample) -> None:
    n = log.sign
    before, (this, following, *after) = log.lines[: n - 1], log.lines[n - 1 :]
    assert f"record {n} was removed" in log.verify([*before, following, *after])
    assert f"record {n} was reordered" in log.verify([*before, following, this, *after])
    assert f"record {n} is repeated" in log.verify([*before, this, this, following, *after])
    assert "record 1 was removed" in log.verify(log.lines[1:])
    assert "record 1 was edited" in log.verify([])
    assert "CR LF" in log.verify([line.replace(b"\n", b"\r\n") for line in log.lines])


def test_new_hashes_do_not_hide_an_edit(log: Sample) -> None:
    forged = list(log.lines)
    forged[log.sign - 1] = forged[log.sign - 1].replace(b"administrator", b"someone else")
    assert "signature does not verify" in log.verify(rechain(forged))

    unsigned = [line.replace(b'"checkpoint"', b'"other"') for line in forged]
    assert "has no checkpoint" in log.verify(rechain(unsigned))


def test_an_anchor_shows_a_cut_tail(log: Sample) -> None:
    [anchor] = re.findall(r"Anchor: (\S+)", log.verify(log.lines, status=0))
    log.verify(log.lines, "--anchor", anchor, status=0)
    cut = log.lines[: log.sign]
    assert "no checkpoint signs them" in log.verify(cut, status=0)
    assert "the tail was cut" in log.verify(cut, "--anchor", anchor)
    assert "was rewritten" in log.verify(cut, "--anchor", f"{log.sign}:{'0' * 64}")
    assert "SEQ:HASH" in log.verify(cut, "--anchor", "7", status=2)


@pytest.mark.parametrize("missing", [1, 2, 100])
def test_a_torn_last_line_is_not_tampering(daemon: Daemon, missing: int) -> None:
    daemon.api.KeyGen(name="a")
    daemon.stop(signal.SIGKILL)
    [file] = segments(daemon)
    whole = file.read_bytes()
    file.write_bytes(whole[:-missing])
    is_torn = missing > 1  # A record that lacks only its line end is whole.
    assert ("is torn" in verify(daemon)) == is_torn

    daemon.start().stop()
    assert " unsigned when the daemon next started" in verify(daemon)
    torn = len(whole.splitlines(keepends=True)[-1]) - missing
    assert records(daemon, "start")[-1]["torn_bytes"] == (torn if is_torn else 0)
    assert file.read_bytes().startswith(whole) != is_torn


def test_one_unsigned_record_is_singular(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    daemon.stop()
    [file] = segments(daemon)
    n = records(daemon, "checkpoint")[0]["seq"] + 1
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:n]))
    assert f"Record {n} is chained" in verify(daemon)
    daemon.start().stop()
    assert f"Record {n} was unsigned" in verify(daemon)


def test_closed_segments_can_be_moved_away(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start("--audit-segment-mib", "1")
    daemon.api.KeyGen(name="a")
    pinned = pin(daemon)
    fill_segment(daemon)
    fill_segment(daemon)
    archive = daemon.home / "archive"
    archive.mkdir()
    first, second, third = segments(daemon)

    shutil.move(second, archive)
    assert f"record {int(second.stem)} was removed" in verify(daemon, status=1)
    [start] = re.findall(r"--anchor (\d\S+)", verify(daemon, archive, *pinned, status=1))
    assert "no checkpoint signs" not in verify(daemon, archive, *pinned, "--anchor", start)
    shutil.move(first, archive)
    daemon.stop()
    daemon.start().api.Sign(key="a", message=b"")
    said = verify(daemon, status=1)
    assert f"record 1 was removed: the log begins at record {int(third.stem)}" in said
    [follows] = re.findall(r"Anchor: (\S+)", verify(daemon, archive))
    [holds] = re.findall(r"Anchor: (\S+)", verify(daemon, archive, daemon.audit_dir))
    assert f"--anchor {follows}" in said
    for anchor in (follows, holds):
        said = verify(daemon, daemon.audit_dir, "--anchor", anchor)
        assert f"Records before {int(third.stem)} are not here" in said
        verify(daemon, daemon.audit_dir, "--anchor", anchor[:-8] + "0" * 8, status=1)
    assert daemon.cli("audit", "public-key", daemon.audit_dir).returncode == 0
    # A fake that begins like a real signature has the same record.
    fake = daemon.api.Sign(key="a", message=b"").signature[:32] + b"\xff" * 100
    found = json.loads(daemon.cli("audit", "who", "-", daemon.audit_dir, stdin=fake).stdout)
    assert "only the first 32 bytes" in found["matched"]
    assert "OK: records 1 to" in verify(daemon, archive, *pinned)
    assert "OK: records 1 to" in verify(daemon, daemon.audit_dir, archive, *pinned)

    (archive / first.name).write_bytes((archive / first.name).read_bytes()[:-9])
    assert "was edited" in verify(daemon, archive, status=1)


def test_the_daemon_refuses_a_log_that_it_cannot_continue(daemon: Daemon) -> None:
    daemon.stop()
    [file] = segments(daemon)
    whole = file.read_bytes()

    def assert_refused(cause: str) -> None:
        before = snapshot(daemon)
        assert cause in daemon.refusal()
        assert snapshot(daemon) == before

    file.write_bytes(whole.replace(b'"format":1', b'"format":2'))
    assert_refused("format 2, which needs a newer pqsign")
    assert "format 2, which needs a newer pqsign" in verify(daemon, status=2)
    file.write_bytes(whole + b"a note\n")
    assert_refused("not an audit record")
    file.unlink()
    assert_refused("the audit log is missing")
    assert "holds no audit log" in verify(daemon, status=2)
    file.write_bytes(whole)
    (daemon.data_dir / "audit.key").write_bytes(bytes(60))
    assert_refused("belongs to another store")
    (daemon.data_dir / "audit.key").unlink()
    assert_refused("audit.key is missing")


def test_it_streams(log: Sample) -> None:
    extra = [
        b'{"seq":%d,"time":"","event":"%s","hash":""}' % (seq, b"x" * 4000)
        for seq in range(len(log.lines) + 1, 20_000)
    ]
    log.file.write_bytes(b"".join(rechain([*log.lines, *extra])))
    assert log.file.stat().st_size > 64 * MIB
    limit = ["prlimit", f"--data={32 * MIB}"]
    said = subprocess.check_output([*limit, "pqsign", "audit", "verify", log.daemon.audit_dir])
    assert b"OK: records 1 to 19999" in said
