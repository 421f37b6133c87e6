"""Keys are never lost, and a store that cannot be trusted is refused and left as it is."""

import base64
import os
import random
import resource
import signal
import stat
from collections.abc import Callable

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

import stored_format
from harness import Daemon, NewDaemon, all_keys, fails
from stored_format import assert_refused_untouched, snapshot, sql


def assert_signs(daemon: Daemon, name: str) -> None:
    signature = daemon.api.Sign(key=name, message=b"m").signature
    assert daemon.api.Verify(key=name, message=b"m", signature=signature).valid


@pytest.fixture
def stopped(daemon: Daemon) -> Daemon:
    """Holds the keys "a" and "b"."""
    daemon.api.KeyGen(name="a")
    daemon.api.KeyGen(name="b")
    assert daemon.stop() == 0
    return daemon


def test_first_start_makes_private_files_and_says_to_back_up(daemon: Daemon) -> None:
    assert f'Created the seal key "{daemon.seal_key_file}". Back it up' in daemon.log
    for path in (*snapshot(daemon), daemon.data_dir, daemon.socket, daemon.socket.parent):
        assert stat.S_IMODE(path.stat().st_mode) == (0o600 if path.is_file() else 0o700), path


def test_a_first_run_logs_no_error(daemon: Daemon) -> None:
    daemon.stop()
    assert [line for line in daemon.log.splitlines() if line.startswith("E")] == []


@pytest.mark.each_store
def test_sigkill_during_creation_loses_no_acknowledged_key(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    rng = random.Random(4)
    acknowledged = {}
    for crash in range(6):
        daemon.start()
        calls = [daemon.api.begin("KeyGen", name=f"k{crash}-{i}") for i in range(600)]
        calls[rng.randrange(400)].result()
        daemon.stop(signal.SIGKILL)
        keys = [call.result().key for call in calls if call.code().name == "OK"]
        acknowledged |= {key.name: key for key in keys}

    daemon.start()
    found = {key.name: key for key in all_keys(daemon.api)}
    assert all(found.get(name) == key for name, key in acknowledged.items())
    for name in rng.sample(sorted(found), 20):
        assert_signs(daemon, name)


@pytest.mark.each_store
@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_a_wrong_or_missing_seal_key(daemon: Daemon, end: signal.Signals) -> None:
    daemon.api.KeyGen(name="a")
    daemon.stop(end)
    right = daemon.seal_key_file.read_bytes()
    for content, cause in [
        (base64.b64encode(bytes(32)), "it is the wrong key"),
        (b"", "is not a seal key"),
        (right[:40], "is not a seal key"),
        (right + right, "is not a seal key"),
        (bytes(32).hex().encode(), "is not a seal key"),
        (bytes(5000), "too large"),
    ]:
        daemon.seal_key_file.write_bytes(content)
        assert_refused_untouched(daemon, cause)
    daemon.seal_key_file.unlink()
    assert_refused_untouched(daemon, "is missing")

    daemon.seal_key_file.write_bytes(b"\xef\xbb\xbf# prod\r\n\r\n  " + right.strip() + b" \r\n\r\n")
    daemon.seal_key_file.chmod(0o644)
    assert_signs(daemon.start(), "a")
    assert "readable by every user" in daemon.log


@pytest.mark.each_store
def test_a_new_store_takes_the_seal_key_that_it_is_given(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    daemon.seal_key_file.parent.mkdir(parents=True)
    daemon.seal_key_file.write_bytes(base64.b64encode(b"k" * 32))
    daemon.start().stop()
    assert stored_format.seal_key(daemon) == b"k" * 32
    assert len(stored_format.root_key(daemon)) == 32


def test_the_seal_key_may_not_be_in_the_data_folder(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    (daemon.home / "folder").mkdir()
    (daemon.home / "link").symlink_to("folder")
    for data, key in [("new/", "new/k"), ("folder", "link/k"), ("link", "x/../folder/sub/k")]:
        flags = ["--data-dir", f"{daemon.home}/{data}", "--seal-key-file", f"{daemon.home}/{key}"]
        assert "inside the data folder" in daemon.refusal(*flags)
    assert sorted(path.name for path in daemon.home.rglob("*")) == ["folder", "link"]


DAMAGE: dict[str, Callable[[bytes], bytes]] = {
    "empty": lambda _: b"",
    "one byte": lambda file: file[:1],
    "cut short": lambda file: file[: len(file) // 2],
    "header": lambda file: bytes(100) + file[100:],
    "last page": lambda file: file[:-16384] + b"\xff" * 16384,
    "index entry": lambda file: file[:-16385] + b"z" + file[-16384:],
    "schema": lambda file: file.replace(b"sealed_secret", b"sealed_secrex"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store(stopped: Daemon, damage: str) -> None:
    store = stopped.data_dir / "keys.db"
    store.write_bytes(DAMAGE[damage](store.read_bytes()))
    assert_refused_untouched(stopped, "is damaged")


def test_a_log_without_its_store(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    daemon.stop(signal.SIGKILL)
    store = daemon.data_dir / "keys.db"
    store.write_bytes(b"")
    assert_refused_untouched(daemon, "missing or empty")
    store.unlink()
    assert_refused_untouched(daemon, "missing or empty")


@pytest.mark.each_store
def test_a_newer_format(stopped: Daemon) -> None:
    sql(stopped, "UPDATE store SET format = 2")
    assert_refused_untouched(stopped, "it has format 2")


def test_a_folder_that_has_lost_its_store_gets_no_new_one(stopped: Daemon) -> None:
    (stopped.data_dir / "keys.db").unlink()
    assert_refused_untouched(stopped, "belongs to a key store that is not in it")


def test_a_second_daemon(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    assert_refused_untouched(daemon, "another pqsignd is already using the data folder")
    assert "already using that socket" in daemon.refusal("--data-dir", daemon.home / "other")
    daemon.api = daemon.connect()
    assert_signs(daemon, "a")


@pytest.mark.each_store
@pytest.mark.parametrize(
    "change",
    [
        "name = 'c'",
        "version = 2",
        "version = version + 4294967296",
        "algorithm = 'ML-DSA-44'",
        "state = 20",
        "context = public_key",
        "created_at = 5",
        "destroy_at = 5",
        "flags = 1",
        "public_key = (SELECT public_key FROM keys WHERE name = 'b')",
        "sealed_secret = (SELECT sealed_secret FROM keys WHERE name = 'b')",
        "(public_key, sealed_secret) = "
        "(SELECT public_key, sealed_secret FROM keys WHERE name = 'b')",
        "sealed_secret = context",
        "sealed_secret = ?",
    ],
)
def test_a_tampered_record_is_never_used(stopped: Daemon, change: str) -> None:
    update = f"UPDATE keys SET {change} WHERE name = 'a' RETURNING name"
    [(name,)] = sql(stopped, update, *[bytes(100_000)] * change.count("?"))
    before = sql(stopped, "SELECT * FROM keys")
    api = stopped.start().api
    for use in (
        lambda: api.Sign(key=name, message=b""),
        lambda: api.Verify(key=name, message=b""),
        lambda: api.GetKey(name=name),
    ):
        with fails("DATA_LOSS", f'key "{name}" fails authentication'):
            use()
    page = api.ListKeys()
    assert [key.name for key in page.keys] == ["b"]
    assert [key.name for key in page.unusable_keys] == [name]
    assert_signs(stopped, "b")
    assert "fails authentication" in stopped.log
    stopped.stop()
    assert sql(stopped, "SELECT * FROM keys") == before


def test_a_damaged_old_version_stops_no_check_of_the_newest(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="both", algorithm="MLDSA65-Ed25519-SHA512")
    daemon.api.RotateKey(name="both")
    assert daemon.stop() == 0
    sql(daemon, "UPDATE keys SET created_at = 0 WHERE version = 1")
    (daemon.start().home / "file").write_text("m")
    for command in ("sign", "verify"):
        result = daemon.cli(command, "--key", "both", "file")
        assert result.returncode == 0, result.stderr


def test_a_damaged_name_hides_no_other_key(stopped: Daemon) -> None:
    sql(stopped, "UPDATE keys SET name = CAST(x'61ff0a' AS TEXT) WHERE name = 'a'")
    first = stopped.start().api.ListKeys(page_size=1)
    assert [key.name for key in (*first.keys, *first.unusable_keys)] == [r"a\xff\n"]
    assert stopped.api.ListKeys(page_token=first.next_page_token).keys[0].name == "b"

    listing = stopped.cli("key", "list")
    assert (listing.returncode, listing.stdout) == (2, b"b  ML-DSA-65, version 1\n")
    assert b"fails authentication" in listing.stderr


@pytest.mark.each_store
@pytest.mark.parametrize(("state", "flags"), [(50, 0), (10, 32)])
def test_an_authentic_record_from_a_newer_daemon(stopped: Daemon, state: int, flags: int) -> None:
    [(public_key,)] = sql(stopped, "SELECT public_key FROM keys WHERE name = 'a'")
    fields = ("new", 1, "ML-DSA-65", state, flags, public_key, b"", 0, 2**63 - 1)
    nonce = os.urandom(12)
    sealed = nonce + AESGCMSIV(stored_format.root_key(stopped)).encrypt(
        nonce,
        stored_format.secret(stopped, "a"),
        stored_format.associated_data("pqsign key", *fields),
    )
    sql(stopped, "INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *fields, sealed)
    with fails("FAILED_PRECONDITION", "needs a newer pqsignd"):
        stopped.start().api.Sign(key="new", message=b"")


@pytest.mark.sqlite_only
@pytest.mark.parametrize("place", [0, 0.01, 0.5, 0.99])
def test_damage_to_the_log_after_a_crash_undoes_nothing(daemon: Daemon, place: float) -> None:
    for name in ("old", "new"):
        daemon.api.KeyGen(name=name)
    daemon.api.DisableKey(name="old")
    daemon.stop(signal.SIGKILL)
    log = daemon.data_dir / "keys.db-wal"
    content = bytearray(log.read_bytes())
    content[int(place * len(content))] ^= 1
    log.write_bytes(content)
    assert_signs(daemon.start(), "new")
    with fails("FAILED_PRECONDITION", "disabled"):
        daemon.api.Sign(key="old", message=b"")


def test_a_disk_that_refuses_writes_stops_only_key_creation(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    _, hard = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE)
    size = (daemon.data_dir / "keys.db-wal").stat().st_size
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (size - 100, hard))
    with fails("UNAVAILABLE", "the key store failed"):
        daemon.api.KeyGen(name="b")
    assert daemon.cli("key", "create", "b").stderr.startswith(b"pqsign: the key store failed")
    assert_signs(daemon, "a")

    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (hard, hard))
    daemon.api.KeyGen(name="b")
    daemon.stop(signal.SIGKILL)
    assert [key.name for key in all_keys(daemon.start().api)] == ["a", "b"]
