"""Versions, disabling and destruction."""

import contextlib
import random
import shutil
import signal
import sqlite3
from collections.abc import Iterator
from typing import Any

import pytest

import oracle
import stored_format
from harness import MIB, Daemon, NewDaemon, all_keys, fails, wait_until
from test_cli import ok, refused
from wrapping import import_key

pytestmark = pytest.mark.each_store

ENABLED, DISABLED, SCHEDULED, DESTROYED = 1, 2, 3, 4
ITEM = {"key": "a", "message": b"m"}


def states(daemon: Daemon, name: str = "a") -> list[int]:
    """From version 1 up."""
    return [key.state for key in reversed(daemon.api.ListKeyVersions(name=name).keys)]


def three_versions(daemon: Daemon, algorithm: str = "ML-DSA-65") -> list[bytes]:
    """Makes the key "a", and returns a signature by each version."""
    daemon.api.KeyGen(name="a", algorithm=algorithm)
    signatures = [daemon.api.Sign(**ITEM).signature]
    for version in (2, 3):
        assert daemon.api.RotateKey(name="a").key.version == version
        reply = daemon.api.Sign(**ITEM)
        assert reply.version == version
        signatures.append(reply.signature)
    return signatures


def signers(daemon: Daemon, signatures: list[bytes]) -> list[int]:
    results = daemon.api.BatchVerify(requests=[ITEM | {"signature": s} for s in signatures]).results
    assert all(result.response.valid == (result.response.version > 0) for result in results)
    assert not any(result.HasField("error") for result in results)
    return [result.response.version for result in results]


@pytest.mark.parametrize("algorithm", ["ML-DSA-65", "MLDSA44-ECDSA-P256-SHA256"])
def test_rotation_breaks_no_old_signature(daemon: Daemon, algorithm: str) -> None:
    signatures = three_versions(daemon, algorithm)
    assert signers(daemon, [*signatures, b""]) == [1, 2, 3, 0]
    assert daemon.metric("pqsign_verifications_total") == 4
    daemon.stop(signal.SIGKILL)
    api = daemon.start().api
    assert signers(daemon, signatures) == [1, 2, 3]
    assert not api.Verify(version=2, signature=signatures[0], **ITEM).valid

    mixed = api.BatchSign(requests=[ITEM | {"version": v} for v in (1, 0, 2, 3, 1)]).results
    assert signers(daemon, [result.response.signature for result in mixed]) == [1, 3, 2, 3, 1]
    assert [(key.name, key.version) for key in all_keys(api)] == [("a", 3)]
    assert len({api.GetKey(name="a", version=v).key.public_key for v in (1, 2, 3)}) == 3
    with fails("NOT_FOUND", "no version 4; its newest is 3"):
        api.Sign(version=4, **ITEM)


@pytest.mark.sqlite_only
def test_a_long_search_through_versions_holds_up_no_change(daemon: Daemon) -> None:
    item = {"key": "a", "message": bytes(16 * MIB)}
    daemon.api.KeyGen(name="a", algorithm="ML-DSA-44")
    item["signature"] = daemon.api.Sign(**item).signature
    for _ in range(9):
        daemon.api.RotateKey(name="a")
    assert daemon.api.Verify(**item).version == 1
    assert daemon.metric("pqsign_cache_lookups_total", cache="public_keys") == 10

    for _ in range(190):
        daemon.api.RotateKey(name="a")
    search = daemon.api.begin("Verify", **item)
    wait_until(lambda: daemon.metric("pqsign_cache_entries", cache="public_keys") > 10, "a try")
    daemon.api.DisableKey(name="a")
    with fails("FAILED_PRECONDITION", "no enabled version"):
        search.result()


def test_a_new_version_keeps_the_settings(daemon: Daemon) -> None:
    settings = {"allow_deterministic": True, "verify_after_sign": True, "context": b"c"}
    import_key(daemon.api, name="a", algorithm="ML-DSA-44", seed=bytes(32), **settings)
    key = daemon.api.RotateKey(name="a").key
    assert {name: getattr(key, name) for name in settings} == settings
    assert (key.algorithm, key.imported) == ("ML-DSA-44", False)


def test_an_old_version_still_decapsulates(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a", algorithm="ML-KEM-768")
    sent = daemon.api.Encapsulate(key="a")
    daemon.api.RotateKey(name="a")
    item = {"key": "a", "ciphertext": sent.ciphertext}
    assert daemon.api.Decapsulate(version=sent.version, **item).shared_secret == sent.shared_secret
    with fails("INVALID_ARGUMENT", "has 2 versions"):
        daemon.api.Decapsulate(**item)
    daemon.api.DisableKey(name="a")
    for call in (daemon.api.Encapsulate, daemon.api.Decapsulate):
        with fails("FAILED_PRECONDITION", "disabled"):
            call(key="a", version=2)


def test_the_cli_never_guesses_a_ciphertexts_version(daemon: Daemon) -> None:
    ok(daemon, "key", "create", "a", "--algorithm", "X-Wing")
    secret = ok(daemon, "encapsulate", "--key", "a", "old")
    ok(daemon, "key", "rotate", "a")
    assert "--key-version" in refused(daemon, "decapsulate", "--key", "a", "old")
    assert ok(daemon, "decapsulate", "--key", "a", "old", "--key-version", "1") == secret
    assert b"--key-version 2" in daemon.cli("encapsulate", "--key", "a", "new").stderr


def test_one_of_many_racing_rotations_wins(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    calls = [daemon.api.begin("RotateKey", name="a", version=1) for _ in range(20)]
    assert sorted(call.code().name for call in calls) == ["ABORTED"] * 19 + ["OK"]
    assert states(daemon) == [ENABLED, ENABLED]


def test_versions_are_paged_and_bounded(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start("--destroy-delay-seconds", "0")
    api = daemon.api
    api.KeyGen(name="a", algorithm="ML-DSA-44")
    signature = api.Sign(**ITEM).signature
    for call in [api.begin("RotateKey", name="a") for _ in range(499)]:
        call.result()
    assert signers(daemon, [signature]) == [1]
    with fails("FAILED_PRECONDITION", "500 versions"):
        api.RotateKey(name="a")
    api.DestroyKey(name="a", version=1)
    wait_until(lambda: api.GetKey(name="a", version=1).key.state == DESTROYED, "the destruction")
    api.RotateKey(name="a")
    first = api.ListKeyVersions(name="a", page_size=500)
    last = api.ListKeyVersions(name="a", page_token=first.next_page_token)
    assert [key.version for key in (*first.keys, *last.keys)] == list(range(501, 0, -1))
    assert not last.next_page_token
    with fails("INVALID_ARGUMENT", "page_token"):
        api.ListKeyVersions(name="a", page_token="YWZ0ZXI6eA")


@pytest.mark.parametrize(
    "method",
    ["ListKeyVersions", "RotateKey", "DisableKey", "EnableKey", "DestroyKey", "CancelDestruction"],
)
def test_unknown_and_bad_names(daemon: Daemon, method: str) -> None:
    with fails("NOT_FOUND", 'no key named "a"'):
        getattr(daemon.api, method)(name="a")
    with fails("INVALID_ARGUMENT", "empty"):
        getattr(daemon.api, method)()


def test_a_disabled_version_neither_signs_nor_verifies(daemon: Daemon) -> None:
    api, signatures = daemon.api, three_versions(daemon)
    api.DisableKey(name="a", version=3)
    assert signers(daemon, signatures) == [1, 2, 0]
    with fails("FAILED_PRECONDITION", 'version 3 of key "a" is disabled'):
        api.Sign(**ITEM)
    with fails("FAILED_PRECONDITION", "disabled"):
        api.Verify(version=3, signature=signatures[2], **ITEM)
    assert api.Sign(version=2, **ITEM).version == 2

    assert [key.state for key in api.DisableKey(name="a").versions] == [DISABLED] * 3
    assert daemon.metric("pqsign_cache_entries", cache="stored_keys") == 0
    daemon.stop(signal.SIGKILL)
    api = daemon.start().api
    with fails("FAILED_PRECONDITION", "no enabled version"):
        api.Verify(signature=signatures[0], **ITEM)

    api.EnableKey(name="a")
    assert states(daemon) == [ENABLED, ENABLED, DISABLED]
    api.EnableKey(name="a", version=3)
    assert signers(daemon, signatures) == [1, 2, 3]


def test_nothing_is_signed_after_disabling_answers(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    daemon.api.Sign(**ITEM)
    calls = [daemon.api.begin("BatchSign", requests=[ITEM] * 512) for _ in range(14)]
    calls[0].result()
    daemon.connect().DisableKey(name="a")
    signed = daemon.metric("pqsign_sign_attempts_count")
    results = [result for call in calls for result in call.result().results]
    assert 1 + sum(result.HasField("response") for result in results) == signed
    assert all("disabled" in r.error.message for r in results if r.HasField("error"))


@pytest.mark.parametrize("method", ["RotateKey", "DisableKey", "DestroyKey"])
def test_a_change_during_an_upload(daemon: Daemon, method: str) -> None:
    key = daemon.api.KeyGen(name="a").key

    def parts() -> Iterator[dict[str, Any]]:
        yield {"header": {"key": "a"}}
        yield {"chunk": b"first"}
        hits = {"cache": "stored_keys", "result": "hit"}
        wait_until(lambda: daemon.metric("pqsign_cache_lookups_total", **hits), "the chunk")
        getattr(daemon.api, method)(name="a")

    if method == "RotateKey":
        reply = daemon.api.upload(parts())
        assert reply.version == 1
        assert oracle.verifies(key.public_key_pem, b"first", reply.signature)
    else:
        with fails("FAILED_PRECONDITION", "version 1"):
            daemon.api.upload(parts())


def test_destruction_can_be_undone_within_the_delay(daemon: Daemon) -> None:
    signatures = three_versions(daemon)
    scheduled = daemon.api.DestroyKey(name="a").versions
    assert (scheduled[0].destroy_time - scheduled[0].create_time) // 3600 == 7 * 24
    daemon.stop()
    api = daemon.start("--destroy-delay-seconds", "0").api
    assert api.DestroyKey(name="a").versions == scheduled
    with fails("FAILED_PRECONDITION", "scheduled for destruction"):
        api.Sign(**ITEM)
    with fails("FAILED_PRECONDITION", "cancel that first"):
        api.EnableKey(name="a")
    undone = api.CancelDestruction(name="a").versions
    assert {(key.state, key.destroy_time) for key in undone} == {(DISABLED, 0)}
    api.EnableKey(name="a")
    assert signers(daemon, signatures) == [1, 2, 3]


def test_a_destroyed_name_and_version_never_return(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start("--destroy-delay-seconds", "0")
    key = daemon.api.KeyGen(name="a").key
    daemon.api.DestroyKey(name="a")
    daemon.stop(signal.SIGKILL)
    api = daemon.start().api
    wait_until(lambda: states(daemon) == [DESTROYED], "the destruction")
    assert api.GetKey(name="a").key.public_key == key.public_key
    for use in (
        lambda: api.Sign(**ITEM),
        lambda: api.EnableKey(name="a", version=1),
        lambda: api.CancelDestruction(name="a"),
    ):
        with fails("FAILED_PRECONDITION", "is destroyed"):
            use()
    with fails("ALREADY_EXISTS"):
        api.KeyGen(name="a")
    assert api.RotateKey(name="a").key.version == 2
    daemon.stop()
    assert stored_format.secret(daemon, "a", 1) == bytes(32)


def test_editing_the_store_destroys_nothing(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    daemon.stop()
    [original] = stored_format.sql(daemon, "SELECT state, destroy_at FROM keys")
    stored_format.sql(daemon, "UPDATE keys SET state = 30, destroy_at = 1")
    daemon.start()
    wait_until(lambda: "fails authentication" in daemon.log, "the sweep")
    daemon.stop()
    stored_format.sql(daemon, "UPDATE keys SET state = ?, destroy_at = ?", *original)
    assert daemon.start().api.Sign(**ITEM).signature


def sealed_secrets(daemon: Daemon) -> dict[str, bytes]:
    """From a copy of a running daemon's store."""
    copy = daemon.home / "copy"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(daemon.data_dir, copy)
    with contextlib.closing(sqlite3.connect(copy / "keys.db")) as database:
        return dict(database.execute("SELECT name, sealed_secret FROM keys"))


@pytest.mark.sqlite_only
def test_no_copy_of_a_destroyed_secret_is_in_the_files(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start("--destroy-delay-seconds", "0")
    api, rng = daemon.api, random.Random(7)
    names = [f"k{rng.getrandbits(32)}" for _ in range(300)]
    sizes = ["ML-KEM-512", "X-Wing", "ML-DSA-87"]  # So that pages fill unevenly.
    for call in [api.begin("KeyGen", name=name, algorithm=rng.choice(sizes)) for name in names]:
        call.result()
    history = []
    doomed = rng.sample(names, 150)
    for method, chosen in [("DisableKey", names), ("EnableKey", names), ("DestroyKey", doomed)]:
        history.append(sealed_secrets(daemon))
        for call in [api.begin(method, name=name) for name in rng.sample(chosen, len(chosen))]:
            call.result()
    wait_until(lambda: [k.state for k in all_keys(api)].count(DESTROYED) == 150, "the destruction")
    wait_until(lambda: (daemon.data_dir / "keys.db-wal").stat().st_size == 0, "the log's purge")

    files = b"".join(path.read_bytes() for path in daemon.data_dir.glob("keys.db*"))
    now = sealed_secrets(daemon)
    for name in names:
        copies = {past[name] for past in history} - {now[name]}
        assert len(copies) >= 2
        assert not any(copy[12:28] in files for copy in copies), name
        assert files.count(now[name]) == 1
    daemon.stop()
    assert {any(stored_format.secret(daemon, name)) for name in doomed} == {False}


@pytest.mark.parametrize("algorithm", ["ML-DSA-44", "MLDSA44-Ed25519-SHA512"])
def test_the_cli_verifies_with_each_version_in_force(daemon: Daemon, algorithm: str) -> None:
    (daemon.home / "file").write_bytes(b"m")
    ok(daemon, "key", "create", "a", "--algorithm", algorithm)
    for version in "123":
        ok(daemon, "sign", "--key", "a", "file", "--output", version)
        ok(daemon, "key", "rotate", "a", "--from-version", version)
    verify = ["verify", "--key", "a", "--signature"]
    for version in "123":
        ok(daemon, *verify, version, "file")
        ok(daemon, *verify, version, "-", stdin=b"m")
    assert "other than 2" in refused(daemon, *verify, "1", "file", "--key-version", "2", status=1)
    assert "version" not in refused(daemon, *verify, "1", "2", status=1)
    for version in "24":
        ok(daemon, "key", "disable", "a", "--key-version", version)
    ok(daemon, *verify, "1", "file")
    assert "a version that is disabled" in refused(daemon, *verify, "2", "file", status=1)
    ok(daemon, "key", "disable", "a")
    assert "abled" in refused(daemon, *verify, "1", "file")


def test_the_cli_reports_each_step(daemon: Daemon) -> None:
    ok(daemon, "key", "create", "a")
    assert ok(daemon, "key", "rotate", "a") == b"Rotated key a: ML-DSA-65, version 2\n"
    assert "is 2, not 1" in refused(daemon, "key", "rotate", "a", "--from-version", "1")
    assert "from 1 to" in refused(daemon, "key", "destroy", "a", "--key-version", "0")
    assert "from 1 to" in refused(daemon, "key", "destroy", "a", "--key-version", "")
    assert ok(daemon, "key", "destroy", "a").count(b"is to be destroyed at 2") == 2
    ok(daemon, "key", "cancel-destruction", "a")
    assert ok(daemon, "key", "list") == b"a  ML-DSA-65, version 2, disabled\n"
    enabled = ok(daemon, "key", "enable", "a", "--key-version", "1")
    assert enabled == b"Version 1 of key a is enabled\n"
    assert [line[22:] for line in ok(daemon, "key", "versions", "a").splitlines()] == [
        b"ML-DSA-65, version 2, disabled",
        b"ML-DSA-65, version 1",
    ]
