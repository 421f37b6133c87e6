"""`pqsign audit` on the logs of several replicas at once."""

import json
import re
import shutil
from pathlib import Path

import pytest

from audit_log import fill_segment, pin, records, segments, verify
from custody import ok
from harness import NewDaemon


class Logs:
    """Three stopped daemons, each of which made one signature. `keys` pins them all."""

    def __init__(self, new_daemon: NewDaemon) -> None:
        self.daemons = [new_daemon().start() for _ in range(3)]
        self.user = self.daemons[0]
        for daemon in self.daemons:
            daemon.api.KeyGen(name="a")
            (daemon.home / "sig").write_bytes(daemon.api.Sign(key="a", message=b"").signature)
            daemon.stop()
        self.folders = [daemon.audit_dir for daemon in self.daemons]
        self.pem = self.user.home / "all.pem"
        self.pem.write_text(ok(self.user, "audit", "public-key", *self.folders))
        self.keys = ["--public-key", self.pem]

    def verify(self, *arguments: str | Path, status: int = 0) -> str:
        return verify(self.user, *arguments, status=status)


@pytest.fixture
def logs(new_daemon: NewDaemon) -> Logs:
    return Logs(new_daemon)


def test_each_log_is_reported_as_it_would_be_alone(logs: Logs) -> None:
    alone = [f"Log: {d.audit_dir}\n{verify(d, d.audit_dir, *pin(d))}" for d in logs.daemons]
    expected = "\n".join([*alone, "All 3 logs verify.\n"])
    assert logs.verify(*logs.folders, *logs.keys) == expected
    repeated = [word for daemon in reversed(logs.daemons) for word in pin(daemon)]
    assert logs.verify(*repeated, *logs.keys, *logs.folders) == expected
    logs.pem.write_bytes(b"\xef\xbb\xbf" + logs.pem.read_bytes().replace(b"\n", b"\r\n"))
    assert logs.verify(*logs.folders, *logs.keys) == expected
    assert logs.verify(*logs.folders).count("consistency only") == 3


def test_pinned_keys_and_logs_must_pair_up(logs: Logs) -> None:
    first, second, third = logs.folders
    said = logs.verify(first, third, *logs.keys, status=1)
    assert f"a log is missing: none is signed by key 2 of {logs.pem}" in said
    assert "logs verify" not in said
    assert "OK" not in logs.verify(first, *logs.keys, status=1)
    said = logs.verify(first, second, *pin(logs.user), status=1)
    assert f"the log in {second} fails: none of the given keys signs it" in said


def test_a_bad_log_is_named_and_stops_no_other(logs: Logs) -> None:
    [file] = segments(logs.daemons[1])
    whole = file.read_bytes()
    file.write_bytes(whole.replace(b"administrator", b"someone else", 1))
    said = logs.verify(*logs.folders, *logs.keys, status=1)
    assert f"the log in {logs.folders[1]} fails: {file}:" in said
    assert said.count("OK: records") == 2
    for command in (["public-key"], ["who", "sig"]):
        result = logs.user.cli("audit", *command, *logs.folders)
        assert (result.returncode, result.stdout) == (1, b"")
    file.write_bytes(whole.replace(b'"format":1', b'"format":2'))
    assert "1 of 3 logs could not be checked" in logs.verify(*logs.folders, status=2)


def test_every_anchor_must_be_in_a_log(logs: Logs) -> None:
    anchors = re.findall(r"Anchor: (\S+)", logs.verify(*logs.folders))
    flags = [f"--anchor={anchor}" for anchor in anchors]
    logs.verify(*flags, *logs.folders)
    [file] = segments(logs.daemons[2])
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-1]))
    logs.verify(*logs.folders, *logs.keys)
    assert f"no log holds the anchor {anchors[2]}" in logs.verify(*flags, *logs.folders, status=1)
    assert "no log holds the anchor" in logs.verify(*flags[:2], logs.folders[0], status=1)


def test_two_chains_under_one_key_never_pass(logs: Logs, new_daemon: NewDaemon) -> None:
    twin = new_daemon()
    for part in ("config", "data"):
        shutil.copytree(logs.user.home / part, twin.home / part)
    logs.user.start().stop()
    assert "are the same segment" in logs.verify(*logs.folders, twin.audit_dir, status=2)
    twin.start().stop()
    for keys in ([], logs.keys):
        said = logs.verify(*logs.folders, twin.audit_dir, *keys, status=1)
        assert "differ, under one key" in said

    # Even if the two have no file name in common.
    twin.start("--audit-segment-mib", "1")
    fill_segment(twin)
    twin.stop()
    segments(twin)[0].unlink()
    assert "was removed" in logs.verify(*logs.folders, twin.audit_dir, *logs.keys, status=1)


def test_moved_segments_find_their_own_log(logs: Logs) -> None:
    archives = []
    for daemon in logs.daemons[:2]:
        daemon.start("--audit-segment-mib", "1")
        fill_segment(daemon)
        daemon.stop()
        archives.append(daemon.home / "archive")
        archives[-1].mkdir()
        shutil.move(segments(daemon)[0], archives[-1])
    everything = [archives[1], *logs.folders, archives[0], *logs.keys]
    assert logs.verify(*everything).count("OK: records 1 to") == 3

    # One log's anchor does not excuse the missing start of another.
    anchors = [f"--anchor={a}" for a in re.findall(r"Anchor: (\S+)", logs.verify(*archives))]
    said = logs.verify(*logs.folders, anchors[0], status=1)
    assert (said.count("OK: records"), said.count("record 1 was removed")) == (2, 1)
    logs.verify(*logs.folders, *anchors)

    # A segment that names no signer yet is placed by its chain.
    [file] = segments(logs.user)
    file.write_bytes(file.read_bytes().splitlines(keepends=True)[0])
    assert logs.verify(*everything).count("OK: records 1 to") == 3


def test_who_searches_every_log(logs: Logs) -> None:
    signer = logs.daemons[1]
    found = json.loads(ok(signer, "audit", "who", "sig", *logs.folders, *logs.keys))
    assert (found["log"], found["checkpoint"]) == (str(signer.audit_dir), "signed")

    [file] = segments(signer)
    lines = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join(lines[: records(signer, "Sign")[0]["seq"]]))
    found = json.loads(ok(signer, "audit", "who", "sig", *logs.folders, *logs.keys))
    assert found["checkpoint"] == "not signed yet"

    result = signer.cli("audit", "who", "sig", logs.folders[0], logs.folders[2])
    assert (result.returncode, result.stderr.count(b"is not in records")) == (1, 2)
