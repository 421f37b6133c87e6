"""Passphrase and Shamir seals: starting sealed, unsealing, sealing, and changing the seal."""

import base64
import hashlib
import json
import os
import pty
import random
import select
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path
from typing import Any

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

import custody
import stored_format
from api import TIMEOUT_SECONDS
from custody import PASSPHRASE, is_sealed, ok, refused, shares
from harness import Daemon, fails, needs_root
from memory_scan import WITHOUT_MEMFD_SECRET, holds, writable_memory
from stored_format import sql

pytestmark = pytest.mark.each_store

SEALED = "the daemon is sealed"


@pytest.fixture
def held(daemon: Daemon) -> Path:
    """The folder of the 3-of-5 shares that seal `daemon`, which holds the key "a"."""
    daemon.api.KeyGen(name="a")
    ok(daemon, "seal", "change", "--to-shares", daemon.home / "held")
    return daemon.home / "held"


def assert_signs(daemon: Daemon) -> None:
    assert daemon.api.Sign(key="a", message=b"m").signature


def test_it_starts_sealed_and_refuses_clearly(daemon: Daemon, held: Path) -> None:
    key = daemon.api.GetKey(name="a").key
    signature = daemon.api.Sign(key="a", message=b"m").signature
    daemon.stop()
    daemon.seal_key_file.unlink()
    api = daemon.start().api
    assert "Starting sealed" in daemon.log
    assert not daemon.seal_key_file.exists()
    assert daemon.metric("pqsign_sealed") == 1
    assert "sealed" in refused(daemon, "health")
    for use in (
        lambda: api.Sign(key="a", message=b"m"),
        lambda: api.BatchSign(requests=[{"key": "a", "message": b""}]),
        lambda: api.upload([{"header": {"key": "a"}}]),
        lambda: api.Verify(key="a", message=b"m", signature=signature),
        lambda: api.KeyGen(name="b"),
        lambda: api.GetKey(name="a"),
        api.ListKeys,
        api.ChangeSeal,
        api.SetRecoveryKey,
        lambda: list(api.Backup()),
    ):
        with fails("UNAVAILABLE", SEALED):
            use()
    assert api.Verify(
        public_key=key.public_key, algorithm=key.algorithm, message=b"m", signature=signature
    ).valid

    # Each holder comes alone, and one too few opens nothing.
    ok(daemon, "unseal", "--share", *shares(held, 5))
    assert "5, 2 (1 more needed)" in ok(daemon, "unseal", "--share", *shares(held, 2))
    assert "given already" in refused(daemon, "unseal", "--share", *shares(held, 2))
    with fails("UNAVAILABLE", SEALED):
        assert_signs(daemon)
    assert "State: unsealed" in ok(daemon, "unseal", "--share", *shares(held, 3))
    assert ok(daemon, "health") == "SERVING\n"
    assert daemon.metric("pqsign_sealed") == 0
    assert api.Verify(key="a", message=b"m", signature=signature).valid


def test_shares_are_private_and_as_documented(daemon: Daemon, held: Path) -> None:
    assert {stat.S_IMODE(path.stat().st_mode) for path in held.iterdir()} == {0o600}
    daemon.stop()
    assert stored_format.root_key(daemon, custody.combine(shares(held, 1, 4, 5)))
    assert custody.combine(shares(held, 1, 4)) != custody.combine(shares(held, 1, 4, 5))
    sql(daemon, "UPDATE store SET threshold = 2")
    assert "do not open" in refused(daemon.start(), "unseal", "--share", *shares(held, 1, 2))


def test_bad_shares_are_named_and_open_nothing(daemon: Daemon, held: Path) -> None:
    ok(daemon, "seal", "now")
    [one, two, three] = shares(held, 1, 2, 3)
    ok(daemon, "unseal", "--share", one, two)
    text = three.read_bytes()
    for bad, cause in [
        (text[:-3], "checksum is wrong"),
        (text.replace(b"share-1:", b"share-2:"), "has format 2"),
        (b"", "not a share"),
        (custody.altered_share(three, 3, bytes(16)), "of another seal"),
        (custody.altered_share(three, 2, b"\x06"), "no share 6"),
    ]:
        assert cause in refused(daemon, "unseal", "--share", "-", stdin=bad)
    assert "kind is shares" in refused(daemon, "unseal", "--seal-key-file", daemon.seal_key_file)
    assert daemon.api.GetSeal().status.shares_given == [1, 2]

    false = custody.altered_share(three, 19, bytes(32))
    assert "one at least is false" in refused(daemon, "unseal", "--share", "-", stdin=false)
    assert daemon.api.GetSeal().status.shares_given == []
    ok(daemon, "unseal", "--share", one)
    assert daemon.api.Seal().status.shares_given == []

    retyped = b" " + (one.read_bytes() + two.read_bytes() + text).upper().replace(b"\n", b" \r\n")
    ok(daemon, "unseal", "--share", "-", stdin=retyped)
    assert_signs(daemon)


def type_at_terminal(daemon: Daemon, arguments: list[str], *lines: bytes) -> tuple[int, bytes]:
    """Answers each prompt with a line. Returns the exit status, and all that the screen showed."""
    screen, terminal = pty.openpty()
    command = ["setsid", "--ctty", "--wait", "pqsign", *arguments]
    process = subprocess.Popen(command, env=daemon.env, stdin=terminal, stderr=terminal)
    shown = b""
    for count, line in enumerate(lines):
        while shown.count(b": ") <= count:
            assert select.select([screen], [], [], TIMEOUT_SECONDS)[0], shown
            shown += os.read(screen, 4096)
        os.write(screen, line + b"\n")
    status = process.wait(TIMEOUT_SECONDS)
    while select.select([screen], [], [], 0)[0]:
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    return status, shown


def test_a_passphrase(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    change = ["seal", "change", "--to-passphrase"]
    assert b"12 bytes at least" in type_at_terminal(daemon, change, b"short")[1]
    assert b"differ" in type_at_terminal(daemon, change, PASSPHRASE, PASSPHRASE + b"!")[1]
    status, shown = type_at_terminal(daemon, change, PASSPHRASE, PASSPHRASE)
    assert (status, shown.split()) == (0, b"New passphrase: New passphrase, again:".split())

    daemon.stop()
    [(salt,)] = sql(daemon, "SELECT seal_id FROM store")
    key = hashlib.scrypt(PASSPHRASE, salt=salt, n=1 << 17, r=8, p=1, maxmem=1 << 28, dklen=32)
    assert stored_format.root_key(daemon, key)

    unseal = ["unseal", "--passphrase-file", "-"]
    assert "passphrase is wrong" in refused(daemon.start(), *unseal, stdin=PASSPHRASE.strip())
    assert "one line" in refused(daemon, *unseal, stdin=b"two\nlines")
    assert is_sealed(daemon)
    ok(daemon, *unseal, stdin=b"\xef\xbb\xbf" + PASSPHRASE + b"\r\n")
    assert_signs(daemon)


def test_an_unsealed_daemon_checks_no_secret(daemon: Daemon, held: Path) -> None:
    for flag in ("--share", "--passphrase-file", "--seal-key-file"):
        assert "missing.txt: No such file" in refused(daemon, "unseal", flag, "missing.txt")
    result = daemon.cli("unseal", "--share", *shares(held, 1))
    assert (result.returncode, b"no secret was checked" in result.stderr) == (0, True)


@pytest.mark.sqlite_only
def test_no_secret_is_written_into_a_data_folder(daemon: Daemon) -> None:
    (daemon.home / "link").symlink_to(daemon.data_dir)
    other = shutil.copytree(daemon.data_dir, daemon.home / "other")
    before = daemon.api.GetSeal().status
    for path in (daemon.audit_dir / "new", Path("link/new"), other / "new"):
        for command in ("seal change --to-key-file", "seal change --to-shares", "backup init"):
            assert "inside the data folder" in refused(daemon, *command.split(), path)
        assert not (daemon.home / path).exists()
    assert daemon.api.GetSeal().status == before
    said = ok(daemon, "seal", "change", "--to-key-file", daemon.data_dir / "../new.key")
    assert "unless another store uses it" in said


def test_a_change_takes_the_current_secret(daemon: Daemon, held: Path) -> None:
    before = daemon.api.GetSeal().status
    new_key = daemon.home / "new.key"
    change: list[str | Path] = ["seal", "change", "--to-key-file", new_key]
    assert "too few shares" in refused(daemon, *change, "--share", *shares(held, 1, 2))
    assert not new_key.exists()
    false = custody.altered_share(held / "share-3.txt", 19, bytes(32))
    assert "do not open" in refused(
        daemon, *change, "--share", *shares(held, 1, 2), "-", stdin=false
    )
    quorum: list[str | Path] = ["--share", *shares(held, 1, 2, 3)]
    assert "File exists" in refused(daemon, *change, *quorum)
    assert "File exists" in refused(daemon, "seal", "change", "--to-shares", held, *quorum)
    assert "cannot need 6 of 5" in refused(
        daemon, "seal", "change", "--to-shares", "x", "--threshold", "6", *quorum
    )
    settings = {"kind": "key-file", "id": bytes(16)}
    for seal_key in (b"", custody.combine(shares(held, 1, 2, 3))):
        with fails("INVALID_ARGUMENT", "seal key"):
            daemon.api.ChangeSeal(seal_key=seal_key, settings=settings, new_seal_key=bytes(32))
    assert daemon.api.GetSeal().status == before

    new_key.unlink()
    ok(daemon, *change, *quorum)
    daemon.stop()
    assert "it is the wrong key" in daemon.refusal()
    assert_signs(daemon.start("--seal-key-file", new_key))
    daemon.api.Seal()
    assert "seal key is wrong" in refused(daemon, "unseal")
    ok(daemon, "unseal", "--seal-key-file", new_key)
    assert_signs(daemon)


@pytest.mark.sqlite_only
def test_the_old_seal_leaves_the_files(daemon: Daemon) -> None:
    daemon.stop()
    [(old,)] = sql(daemon, "SELECT sealed_root_key FROM store")
    ok(daemon.start(), "backup", "init", "recovery")  # Copies the row to the log.
    assert any(old in content for content in stored_format.snapshot(daemon).values())
    ok(daemon, "seal", "change", "--to-shares", "held")
    assert not any(old in content for content in stored_format.snapshot(daemon).values())


def test_a_kill_at_any_moment_of_a_change_loses_nothing(daemon: Daemon, held: Path) -> None:
    rng = random.Random(6)
    key = daemon.api.GetKey(name="a").key
    for attempt in range(12):
        new = daemon.home / f"held-{attempt}"
        command = ["pqsign", "seal", "change", "--to-shares", new, "--share"]
        change = subprocess.Popen([*command, *shares(held, 1, 2, 3)], env=daemon.env)
        # The request follows the last share by a few milliseconds.
        while not (new / "share-5.txt").exists():
            assert change.poll() in (None, 0)
        time.sleep(rng.random() ** 2 * 0.02)
        if attempt % 2:
            change.kill()  # Any reply is lost.
        daemon.stop(signal.SIGKILL)
        acknowledged = change.wait(TIMEOUT_SECONDS) == 0

        in_force = daemon.start().api.GetSeal().status.settings.id.hex()
        if acknowledged or in_force not in (held / "share-1.txt").read_text():
            held = new
        ok(daemon, "unseal", "--share", *shares(held, 3, 4, 5))
        assert daemon.api.GetKey(name="a").key == key


def test_no_signature_is_made_after_sealing(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    items = [{"key": "a", "message": b"m"}] * 400
    batches = [daemon.api.begin("BatchSign", requests=items) for _ in range(16)]
    batches[0].result()
    assert daemon.connect().Seal().status.sealed
    made = daemon.metric("pqsign_sign_attempts_count")
    assert daemon.metric("pqsign_cache_entries", cache="stored_keys") == 0

    whole = [batch for batch in batches if batch.code().name == "OK"]
    assert len(items) <= len(whole) * len(items) <= made
    assert all(SEALED in batch.details() for batch in batches if batch not in whole)
    assert daemon.metric("pqsign_sign_attempts_count") == made


def test_each_step_is_in_an_audit_log_that_verifies(daemon: Daemon, held: Path) -> None:
    seal_id = daemon.api.GetSeal().status.settings.id.hex()
    quorum: list[str | Path] = ["--share", *shares(held, 1, 2, 4)]
    ok(daemon, "backup", "init", "recovery", *quorum)
    ok(daemon, "backup", "create", "backup")
    recovery = shares(daemon.home / "recovery", 1, 2, 3)
    ok(daemon, "backup", "restore", "backup", *quorum, "--recovery-share", *recovery)
    ok(daemon, "seal", "now")
    daemon.stop()
    ok(daemon.start(), "unseal", *quorum)
    daemon.stop()
    ok(daemon, "audit", "verify", daemon.data_dir / "audit")

    log = "".join(path.read_text() for path in sorted((daemon.data_dir / "audit").iterdir()))
    done: dict[str, list[Any]] = {}
    for record in map(json.loads, log.splitlines()):
        items = [item for item in record.get("items", []) if item["outcome"] == "OK"]
        done.setdefault(record["event"], []).extend(items)
    assert done["ChangeSeal"][0]["id"] == seal_id
    assert done["SetRecoveryKey"][0]["recovery_key_id"] in recovery[0].read_text()
    assert done["Backup"][0]["saved"] == done["Restore"][0]["kept"] == 1
    assert done["Seal"][0]["sealed"]
    assert [(i["number"], i["sealed"]) for i in done["Unseal"]] == [
        (1, True),
        (2, True),
        (4, False),
    ]


@needs_root
def test_sealing_leaves_no_secret_in_memory(daemon: Daemon, held: Path) -> None:
    ok(daemon, "seal", "now")
    daemon.stop()
    seal_key = custody.combine(shares(held, 1, 2, 3))
    root_key = stored_format.root_key(daemon, seal_key)
    seed = stored_format.secret(daemon, "a", root=root_key)
    signer = hashlib.shake_256(b"pqsign backup signer" + root_key).digest(32)
    sealed = (daemon.data_dir / "audit.key").read_bytes()
    audit_seed = AESGCMSIV(root_key).decrypt(sealed[:12], sealed[12:], b"pqsign audit key 1")
    resident = {
        "root key": root_key,
        "K": hashlib.shake_256(seed + bytes([6, 5])).digest(128)[96:],
        "audit key's K": hashlib.shake_256(audit_seed + bytes([6, 5])).digest(128)[96:],
    }

    # Without memfd_secret, the arena can be read too.
    daemon.launcher = [*WITHOUT_MEMFD_SECRET, *daemon.launcher]
    ok(daemon.start(), "unseal", "--share", *shares(held, 1, 2, 3))
    quorum: list[str | Path] = ["--share", *shares(held, 3, 4, 5)]
    ok(daemon, "backup", "init", "recovery", *quorum)
    recovery = shares(daemon.home / "recovery", 1, 2, 3)
    ok(daemon, "backup", "create", "backup")
    ok(daemon, "backup", "restore", "backup", *quorum, "--recovery-share", *recovery)
    ok(daemon, "seal", "change", "--to-key-file", "new.key", *quorum)
    assert_signs(daemon)
    passing = {
        "seal key": seal_key,
        "new seal key": base64.b64decode((daemon.home / "new.key").read_bytes()),
        "seed": seed,
        "backup signer": signer,
        "recovery key": custody.combine(recovery),
    } | {path.name: custody.share_value(path) for path in held.iterdir()}

    ordinary, locked = writable_memory(daemon.pid)
    for name, secret in (resident | passing).items():
        assert not holds(ordinary, secret), name
        assert holds(locked, secret) == (name in resident), name
    daemon.api.Seal()
    memory = b"".join(writable_memory(daemon.pid))
    for name, secret in (resident | passing).items():
        assert not holds(memory, secret), name
