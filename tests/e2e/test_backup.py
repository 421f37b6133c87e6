"""Backups: who can make and read one, and what a restore does and refuses."""

import base64
import contextlib
import os
import random
import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

import api
import custody
import stored_format
from custody import backup_parts, join_backup, ok, refused, shares
from harness import MIB, Daemon, NewDaemon, all_keys, fails
from stored_format import sql
from wrapping import import_key

pytestmark = pytest.mark.each_store


class Saved(NamedTuple):
    """All that is left of a machine, whose store was SQLite."""

    backup: Path
    shares: Path
    keys: list[Any]


def restore(backup: str | Path, folder: Path, *more: str | Path) -> list[str | Path]:
    return ["backup", "restore", backup, *more, "--recovery-share", *shares(folder, 2, 4, 5)]


@pytest.fixture(scope="module")
def saved(tmp_path_factory: pytest.TempPathFactory) -> Saved:
    folder = tmp_path_factory.mktemp("saved")
    with contextlib.closing(Daemon()) as lost:
        lost.start().api.KeyGen(name="ca", algorithm="ML-DSA-87", allow_deterministic=True)
        for call in [lost.api.begin("KeyGen", name=f"key-{i:03}") for i in range(150)]:
            call.result()
        ok(lost, "backup", "init", folder / "shares")
        assert "saved: 151" in ok(lost, "backup", "create", folder / "backup")
        keys = list(all_keys(lost.api))
    return Saved(folder / "backup", folder / "shares", keys)


def test_a_restore_on_an_empty_machine_signs_with_the_old_keys(
    saved: Saved, daemon: Daemon
) -> None:
    content = saved.backup.read_bytes()
    assert b"key-0" not in content
    assert saved.keys[0].public_key[:32] not in content
    assert "restored: 151" in ok(daemon, *restore("-", saved.shares), stdin=content)

    daemon.stop()
    assert list(all_keys(daemon.start().api)) == saved.keys
    for key in saved.keys[::30]:
        signature = daemon.api.Sign(key=key.name, message=b"m").signature
        assert daemon.api.Verify(
            public_key=key.public_key, algorithm=key.algorithm, message=b"m", signature=signature
        ).valid


def test_a_refused_restore_changes_nothing(
    saved: Saved, daemon: Daemon, new_daemon: NewDaemon
) -> None:
    other = new_daemon().start()
    other.api.KeyGen(name="ca")
    ok(other, "backup", "init", "shares")
    foreign = other.cli("backup", "create", "-").stdout

    good = saved.backup.read_bytes()
    header, one, two, three, end, signature = backup_parts(good)
    cases = [
        (b"", "not a pqsign backup"),
        (good.replace(b"\r\n", b"\n"), "copied as text"),
        (join_backup([header], version=2), "has format 2"),
        (good[:-1], "cut short"),
        (join_backup([header, one, two]), "cut short"),
        (good + b"\n", "bytes follow its end"),
        (join_backup([header, one, two, end, signature]), "does not verify"),
        (join_backup([header, two, one, three, end, signature]), "does not verify"),
        (join_backup([header, one, one, two, three, end, signature]), "does not verify"),
        (join_backup([header, *backup_parts(foreign)[1:]]), "does not verify"),
        (foreign, "from another store, or forged"),
    ]
    rng = random.Random(6)
    for at in [*rng.sample(range(len(good)), 4), *rng.sample(range(16, 4000), 4)]:
        cases.append((good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :], "the backup"))

    def files() -> dict[str, bytes]:
        found = daemon.data_dir.iterdir()
        return {path.name: path.read_bytes() for path in found if path.is_file()}

    before = files()
    for content, cause in cases:
        assert cause in refused(daemon, *restore("-", saved.shares), stdin=content)
    two_shares: list[str | Path] = ["backup", "restore", saved.backup, "--recovery-share"]
    two_shares += shares(saved.shares, 1, 2)
    assert "too few shares: it takes 3, not 2" in refused(daemon, *two_shares)
    assert "different sets" in refused(daemon, *two_shares, other.home / "shares/share-3.txt")
    false = custody.altered_share(saved.shares / "share-3.txt", 19, bytes(32))
    assert "do not open this backup" in refused(daemon, *two_shares, "-", stdin=false)
    assert files() == before
    assert not list(all_keys(daemon.api))


def test_a_restore_never_overwrites(saved: Saved, daemon: Daemon, new_daemon: NewDaemon) -> None:
    mine = daemon.api.KeyGen(name="key-149").key  # Last in the backup, so the rest is undone.
    assert "takes its seal's secret" in refused(daemon, *restore(saved.backup, saved.shares))
    (daemon.home / "wrong.key").write_bytes(base64.b64encode(bytes(32)))
    command = restore(saved.backup, saved.shares, "--seal-key-file", "config/pqsign/seal.key")
    wrong = restore(saved.backup, saved.shares, "--seal-key-file", "wrong.key")
    assert "seal key is wrong" in refused(daemon, *wrong)
    assert "another in the backup" in refused(daemon, *command)
    assert list(all_keys(daemon.api)) == [mine]

    other = new_daemon().start()
    mine = other.api.KeyGen(name="mine").key
    assert "restored: 151" in ok(other, *command)
    assert "restored: 0\nAlready here, and left as they were: 151" in ok(other, *command)
    assert list(all_keys(other.api)) == [*saved.keys, mine]


def test_a_backup_carries_versions_states_and_settings(new_daemon: NewDaemon) -> None:
    old = new_daemon().start("--destroy-delay-seconds", "0")
    old.api.KeyGen(name="a", context=b"c", verify_after_sign=True, allow_deterministic=True)
    import_key(old.api, name="kem", algorithm="X-Wing", seed=bytes(32))
    for _ in range(3):
        old.api.RotateKey(name="a")
    old.api.DisableKey(name="a", version=2)
    with old.logs("Destroyed version 1"):
        old.api.DestroyKey(name="a", version=1)
    ok(old, "backup", "init", "shares")
    ok(old, "backup", "create", "backup")
    command = restore(old.home / "backup", old.home / "shares")
    new = new_daemon(postgres=None).start()  # `saved` goes the other way.
    ok(new, *command)
    for name in ("a", "kem"):
        assert new.api.ListKeyVersions(name=name) == old.api.ListKeyVersions(name=name)
    item = {"key": "a", "version": 3, "message": b"m", "context": b"c", "deterministic": True}
    assert new.api.Sign(**item) == old.api.Sign(**item)

    # What has happened since the backup stands.
    old.api.DisableKey(name="kem")
    with old.logs("Destroyed version 3"):
        old.api.DestroyKey(name="a", version=3)
    assert "restored: 0" in ok(old, *command, "--seal-key-file", old.seal_key_file)
    with fails("FAILED_PRECONDITION", "is destroyed"):
        old.api.Sign(**item)
    with fails("FAILED_PRECONDITION", "is disabled"):
        old.api.Encapsulate(key="kem")


def test_a_restored_destruction_can_be_cancelled_again(new_daemon: NewDaemon) -> None:
    old = new_daemon().start("--destroy-delay-seconds", "100")
    old.api.KeyGen(name="a")
    [scheduled] = old.api.DestroyKey(name="a").versions
    ok(old, "backup", "init", "shares")
    ok(old, "backup", "create", "backup")
    new = new_daemon().start()
    ok(new, *restore(old.home / "backup", old.home / "shares"))
    restored = new.api.GetKey(name="a").key
    assert restored.state == scheduled.state
    assert restored.destroy_time >= scheduled.create_time + 7 * 86400
    new.api.CancelDestruction(name="a")
    new.api.EnableKey(name="a")
    assert new.api.Sign(key="a", message=b"").signature


def test_only_the_seal_secret_chooses_who_reads_a_backup(daemon: Daemon) -> None:
    assert not api.METHODS["Backup"].input_type.fields
    assert "no recovery key" in refused(daemon, "backup", "create", "backup")
    assert not (daemon.home / "backup").exists()
    (daemon.home / "wrong.key").write_bytes(base64.b64encode(bytes(32)))
    assert "is wrong" in refused(daemon, "backup", "init", "x", "--seal-key-file", "wrong.key")
    with fails("INVALID_ARGUMENT", "lacks the pqsign seal key"):
        daemon.api.SetRecoveryKey(recovery_public_key=bytes(1216))
    assert not daemon.api.GetSeal().status.recovery_key_id

    ok(daemon, "backup", "init", "old")
    ok(daemon, "backup", "init", "new", "--threshold", "1", "--count", "1")
    ok(daemon, "backup", "create", "backup")
    assert "never overwrites" in refused(daemon, "backup", "create", "backup")
    assert "do not open this backup" in refused(daemon, *restore("backup", daemon.home / "old"))
    ok(daemon, "backup", "restore", "backup", "--recovery-share", "new/share-1.txt")

    daemon.stop()
    sql(daemon, "UPDATE store SET sealed_recovery_key = ?", os.urandom(1244))
    assert "fails authentication" in refused(daemon.start(), "backup", "create", "second")


def test_a_damaged_record_is_reported_and_the_rest_are_saved(
    daemon: Daemon, new_daemon: NewDaemon
) -> None:
    keys = [daemon.api.KeyGen(name=name).key for name in "ab"]
    keys[0] = daemon.api.RotateKey(name="a").key
    ok(daemon, "backup", "init", "shares")
    daemon.stop()
    sql(daemon, "UPDATE keys SET sealed_secret = ? WHERE name = 'a' AND version = 1", b"0")
    assert 'lacks key "a"' in refused(daemon.start(), "backup", "create", "backup")
    other = new_daemon().start()
    ok(other, *restore(daemon.home / "backup", daemon.home / "shares"))
    assert list(all_keys(other.api)) == keys
    with fails("ALREADY_EXISTS"):  # Or a stranger's key could take the lost version's place.
        other.api.KeyGen(name="a")


def test_a_malformed_restore_stream(daemon: Daemon) -> None:
    header = {"header": {"signer": bytes(32)}}
    streams: list[tuple[list[dict[str, Any]], str]] = [
        ([], "ended before its header"),
        ([{"chunk": b"x"}], "must be a header"),
        ([header, header], "must be a header"),
        ([{"header": {}}], "32 bytes"),
        ([header, {"chunk": bytes(2 * MIB)}], "over the limit"),
    ]
    for parts, cause in streams:
        with fails("INVALID_ARGUMENT", cause):
            daemon.api.stub("Restore")(api.request("Restore", **part) for part in parts)


def clone_key(daemon: Daemon, count: int) -> None:
    """Adds copies of the one stored key, under other names. It is far quicker than KeyGen."""
    [(name, *fields, _)] = sql(daemon, "SELECT * FROM keys")
    secret = stored_format.secret(daemon, name)
    cipher = AESGCMSIV(stored_format.root_key(daemon))
    label = stored_format.associated_data("pqsign key")
    rest = stored_format.associated_data(*fields)

    def row(name: str) -> tuple[Any, ...]:
        nonce = os.urandom(12)
        associated = label + stored_format.associated_data(name) + rest
        return (name, *fields, nonce + cipher.encrypt(nonce, secret, associated))

    insert = f"INSERT INTO keys VALUES (?{', ?' * len(fields)}, ?)"
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "keys.db")) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        database.executemany(insert, (row(f"k{i:06}") for i in range(count)))


@pytest.mark.sqlite_only
def test_100_000_keys_take_constant_memory_and_hold_nothing_up(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start()
    key = daemon.api.KeyGen(name="a", algorithm="ML-DSA-44").key
    ok(daemon, "backup", "init", "shares")
    daemon.stop()
    clone_key(daemon, 99_999)
    daemon.start()

    stalled = daemon.connect().Backup()
    next(stalled)
    assert daemon.api.Sign(key="a", message=b"m").signature
    daemon.api.KeyGen(name="z")
    daemon.api.Seal()
    with fails("UNAVAILABLE", "sealed"):
        for _ in stalled:
            pass
    ok(daemon, "unseal")

    assert "saved: 100001" in ok(daemon, "backup", "create", "backup")
    assert (daemon.home / "backup").stat().st_size > 130 * MIB
    other = new_daemon(ordinary_user=True, memlock=8 * MIB).start()
    assert "restored: 100001" in ok(other, *restore(daemon.home / "backup", daemon.home / "shares"))
    assert max(each.memory_use("VmHWM") for each in (daemon, other)) < 64 * MIB

    # An ordinary user with 8 MiB of locked memory holds them all.
    other.stop()
    assert other.start().memory_use("VmRSS") < 50 * MIB
    names = [line.split()[0] for line in ok(other, "key", "list").splitlines()]
    assert names == ["a", *(f"k{i:06}" for i in range(99_999)), "z"]
    rng = random.Random(5)
    for _ in range(8):  # Four times what the cache holds.
        items = [{"key": name, "message": b"m"} for name in rng.sample(names, 512)]
        signed = other.api.BatchSign(requests=items).results
        checks = [
            i | {"signature": s.response.signature} for i, s in zip(items, signed, strict=True)
        ]
        assert all(r.response.valid for r in other.api.BatchVerify(requests=checks).results)
    assert other.metric("pqsign_cache_entries", cache="stored_keys") == 1024
    assert other.metric("pqsign_locked_bytes") <= 8 * MIB
    signature = other.api.Sign(key="k099998", message=b"m").signature
    assert daemon.api.Verify(key=key.name, message=b"m", signature=signature).valid
