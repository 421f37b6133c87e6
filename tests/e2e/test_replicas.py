"""Several daemons on one PostgreSQL: what they share, and how soon."""

import contextlib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest

import stored_format
from custody import is_sealed, ok, refused, shares
from harness import Daemon, NewDaemon, all_keys, fails, suspended, wait_until
from replicas import ITEM, Pair, signs, start_two
from stored_format import sql
from tools.postgres import Postgres

ENABLED, DISABLED, SCHEDULED, DESTROYED = 1, 2, 3, 4


def assert_within_a_second(condition: Callable[[], bool]) -> None:
    """It counts pauses, so that a stall of the whole machine costs only one."""
    for _ in range(40):
        time.sleep(0.025)
        if condition():
            return
    pytest.fail("it took over a second")


def test_a_new_key_or_version_is_usable_elsewhere_at_once(pair: Pair) -> None:
    one, two = pair
    for number in range(20):
        item = {"key": f"k{number}", "message": b"m"}
        with fails("NOT_FOUND"):
            two.api.Sign(**item)
        one.api.KeyGen(name=item["key"], algorithm="ML-DSA-44")
        assert two.api.Sign(**item).version == 1
        one.api.RotateKey(name=item["key"])
        signature = one.api.Sign(**item).signature
        assert two.api.Verify(signature=signature, **item).version == 2
        assert two.api.Sign(version=2, **item).version == 2
    one.api.RotateKey(name="a")
    assert_within_a_second(lambda: two.api.Sign(**ITEM).version == 2)


def test_of_racing_creations_or_rotations_one_wins(pair: Pair) -> None:
    for number in range(20):
        for method, fields, loser in (
            ("KeyGen", {}, "ALREADY_EXISTS"),
            ("RotateKey", {"version": 1}, "ABORTED"),
        ):
            calls = [each.api.begin(method, name=f"k{number}", **fields) for each in pair]
            assert sorted(call.code().name for call in calls) == [loser, "OK"]
            [key] = [call.result().key for call in calls if call.code().name == "OK"]
            assert [each.api.GetKey(name=key.name).key for each in pair] == [key, key]


def test_racing_changes_never_undo_each_other(pair: Pair) -> None:
    one, two = pair
    for number in range(30):
        name = one.api.KeyGen(name=f"k{number}", algorithm="ML-DSA-44").key.name
        # In either order, the key ends up scheduled.
        for call in (
            one.api.begin("DestroyKey", name=name),
            two.api.begin("DisableKey", name=name),
        ):
            call.result()
        assert two.api.GetKey(name=name).key.state == SCHEDULED


def test_a_change_of_state_reaches_the_others_within_a_second(pair: Pair) -> None:
    one, two = pair
    for method in ("DisableKey", "DestroyKey"):
        getattr(one.api, method)(name="a")
        assert_within_a_second(lambda: not signs(two))
        assert two.metric("pqsign_cache_entries", cache="stored_keys") == 0
        one.api.CancelDestruction(name="a")
        one.api.EnableKey(name="a")
        assert signs(two)


def test_a_replica_that_has_missed_many_changes_misses_none(pair: Pair) -> None:
    one, two = pair
    with suspended([two.pid]):
        many = "replication, generate_series(1, 2000) AS name"
        sql(one, f"INSERT INTO changes SELECT name, revision + 1 FROM {many}")
        one.api.KeyGen(name="b")
        one.api.DisableKey(name="a")
    assert_within_a_second(lambda: not signs(two))


def test_one_replica_destroys_a_key_and_records_it(
    new_daemon: NewDaemon, postgres: Postgres
) -> None:
    pair = start_two(new_daemon, postgres, "--destroy-delay-seconds", "0")
    pair[0].api.DestroyKey(name="a")
    wait_until(lambda: pair[1].api.GetKey(name="a").key.state == DESTROYED, "the destruction")
    assert [each.stop() for each in pair] == [0, 0]
    logs = "".join(path.read_text() for each in pair for path in each.audit_dir.iterdir())
    assert logs.count('"event":"destruction"') == 2  # Begun, and done.
    assert stored_format.secret(pair[1], "a") == bytes(32)


def test_destruction_runs_by_the_databases_clock(new_daemon: NewDaemon, postgres: Postgres) -> None:
    daemon = new_daemon(postgres=postgres)

    def set_clock(hours_behind: int) -> None:
        sql(
            daemon,
            "CREATE OR REPLACE FUNCTION clock_timestamp() RETURNS timestamptz "
            f"RETURN pg_catalog.clock_timestamp() - interval '{hours_behind} hours'",
        )

    set_clock(hours_behind=24)
    sql(daemon, f"ALTER DATABASE {daemon.database} SET search_path = public, pg_catalog")
    flags = ("--destroy-delay-seconds", "3600")
    daemon.start(*flags).api.KeyGen(name="a")
    [doomed] = daemon.api.DestroyKey(name="a").versions
    assert doomed.destroy_time == pytest.approx(time.time() - 23 * 3600, abs=120)
    assert daemon.stop() == 0
    daemon.start(*flags).api.KeyGen(name="b")  # It takes its turn after the first sweep.
    assert daemon.api.GetKey(name="a").key.state == SCHEDULED
    set_clock(hours_behind=22)
    wait_until(lambda: daemon.api.GetKey(name="a").key.state == DESTROYED, "the destruction")


def test_sealing_one_seals_all_and_each_is_unsealed_alone(pair: Pair) -> None:
    one, two = pair
    for first, second in (pair, pair[::-1]):
        first.api.Seal()
        ok(first, "unseal")
        assert_within_a_second(lambda second=second: not signs(second))
        assert is_sealed(second)
        ok(second, "unseal")
        time.sleep(0.5)  # No poll may seal either of them again.
        assert signs(one)
        assert signs(two)


def test_sealing_all_and_unsealing_at_once_leaves_them_unsealed(pair: Pair) -> None:
    for _ in range(3):
        for each in pair:
            each.api.Seal()
        for each in pair:
            ok(each, "unseal")
        time.sleep(0.3)
        assert all(map(signs, pair))


def test_a_change_of_seal_holds_for_all(pair: Pair) -> None:
    one, two = pair
    ok(one, "seal", "change", "--to-shares", one.home / "held")
    assert signs(two)
    two.stop()
    assert is_sealed(two.start())
    old = shares(one.home / "held", 1, 2, 3)
    ok(two, "unseal", "--share", old[0])
    one.api.Seal()
    assert_within_a_second(lambda: not two.api.GetSeal().status.shares_given)
    ok(one, "unseal", "--share", *old)
    ok(two, "unseal", "--share", old[0])
    ok(one, "seal", "change", "--to-shares", one.home / "new", "--share", *old)
    ok(two, "unseal", "--share", *shares(one.home / "new", 1, 2, 3))
    assert signs(two)


def test_replicas_that_start_together_make_one_store(
    new_daemon: NewDaemon, postgres: Postgres
) -> None:
    first = new_daemon(postgres=postgres)
    first.seal_key_file.parent.mkdir(parents=True)
    first.seal_key_file.write_text("A" * 43 + "=")
    replicas = [first, *(new_daemon().join(first) for _ in range(2))]
    with ThreadPoolExecutor() as pool:
        list(pool.map(Daemon.start, replicas))
    first.api.KeyGen(name="a")
    assert all(map(signs, replicas))


def test_signing_with_a_cached_key_asks_the_database_nothing(
    pair: Pair, postgres: Postgres
) -> None:
    one, _ = pair
    reads = "SELECT sum(calls) FROM pg_stat_statements WHERE query LIKE '%FROM keys WHERE name%'"
    before = int(postgres.sql(reads))
    for _ in range(50):
        assert one.api.Verify(signature=one.api.Sign(**ITEM).signature, **ITEM).valid
    one.api.GetKey(name="a")
    assert int(postgres.sql(reads)) == before + 1


def test_no_replica_decapsulates_with_a_version_just_replaced(pair: Pair) -> None:
    one, two = pair
    for name in "bcd":
        one.api.KeyGen(name=name, algorithm="ML-KEM-768")
        sent = two.api.Encapsulate(key=name)
        received = two.api.Decapsulate(key=name, ciphertext=sent.ciphertext)
        assert received.shared_secret == sent.shared_secret
        one.api.RotateKey(name=name)
        with fails("INVALID_ARGUMENT", "has 2 versions"):
            two.api.Decapsulate(key=name, ciphertext=one.api.Encapsulate(key=name).ciphertext)


def test_another_stores_seal_authorizes_nothing(new_daemon: NewDaemon, postgres: Postgres) -> None:
    daemon, other = (new_daemon(postgres=postgres).start() for _ in range(2))
    [row] = sql(other, "SELECT seal_id, sealed_root_key FROM store")
    sql(daemon, "UPDATE store SET seal_id = ?, sealed_root_key = ?", *row)
    for command in (["backup", "init", "x"], ["seal", "change", "--to-shares", "y"]):
        refusal = refused(daemon, *command, "--seal-key-file", other.seal_key_file)
        assert "another root key" in refusal


def test_the_database_holds_no_secret(pair: Pair, postgres: Postgres) -> None:
    one, _ = pair
    postgres.sql("CHECKPOINT")
    files = [path for path in (postgres.folder / "data").rglob("*") if path.is_file()]
    secrets = (
        stored_format.secret(one, "a"),
        stored_format.root_key(one),
        stored_format.seal_key(one),
    )
    public_key = one.api.GetKey(name="a").key.public_key[:32]
    found = set()
    for path in files:
        with contextlib.suppress(FileNotFoundError):
            content = path.read_bytes()
            found |= {needle for needle in (*secrets, public_key) if needle in content}
    assert found == {public_key}


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("UPDATE replication SET store_id = gen_random_uuid()", "holds another store"),
        ("UPDATE store SET format = 2", "Use a newer pqsignd"),
    ],
)
def test_a_running_replica_writes_to_no_other_store(
    new_daemon: NewDaemon, postgres: Postgres, edit: str, cause: str
) -> None:
    daemon = new_daemon(postgres=postgres).start("--lease-seconds=1")
    daemon.api.KeyGen(name="a")
    sql(daemon, edit)
    with fails("FAILED_PRECONDITION", cause):
        daemon.api.KeyGen(name="b")
    assert [key.name for key in all_keys(daemon.api)] == ["a"]
    wait_until(lambda: not daemon.is_ready(), "the lease's end")
