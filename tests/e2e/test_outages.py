"""What replicas do while PostgreSQL, or a connection to it, is away, and afterwards."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Iterator
from typing import Any

import psycopg
import pytest

from custody import ok
from harness import Daemon, NewDaemon, fails, suspended, wait_until
from replicas import ITEM, Pair, signs, start_two
from stored_format import sql
from tools.postgres import Postgres


def stopped(postgres: Postgres) -> contextlib.AbstractContextManager[None]:
    return postgres.stopped("immediate")


def frozen(postgres: Postgres) -> contextlib.AbstractContextManager[None]:
    """Its kernel still acknowledges every packet, so only a deadline can notice."""
    return suspended(postgres.pids())


def sessions(daemon: Daemon, condition: str = "true") -> list[int]:
    """The server's processes for this daemon's connections."""
    ours = "usename = 'pqsign' AND datname = current_database()"
    rows = sql(daemon, f"SELECT pid FROM pg_stat_activity WHERE {ours} AND {condition}")
    return [pid for (pid,) in rows]


@contextlib.contextmanager
def waiting_write(daemon: Daemon, postgres: Postgres) -> Iterator[tuple[Any, int]]:
    """A call that waits for its turn to write until the block ends, and its session."""
    with psycopg.connect(postgres.superuser(daemon.database)) as other:
        other.execute("SELECT FROM replication FOR UPDATE")
        call = daemon.api.begin("KeyGen", name="waiting")
        waiting = "wait_event_type = 'Lock'"
        wait_until(lambda: sessions(daemon, waiting), "the write's wait")
        yield call, *sessions(daemon, waiting)


def test_the_cli_signs_during_an_outage(pair: Pair, postgres: Postgres) -> None:
    one, _ = pair
    (one.home / "file").write_text("m")
    with stopped(postgres):
        ok(one, "sign", "--key", "a", "file")
        ok(one, "verify", "--key", "a", "file")


@pytest.mark.parametrize("outage", [stopped, frozen])
def test_a_replica_signs_for_its_lease_and_then_recovers(
    new_daemon: NewDaemon, postgres: Postgres, outage: Callable
) -> None:
    lease = 5
    one, two = start_two(new_daemon, postgres, f"--lease-seconds={lease}")
    kept = one.api.KeyGen(name="kept").key
    with outage(postgres):
        began = time.monotonic()
        assert signs(one)
        cold = two.api.begin(
            "BatchSign", requests=[{"key": f"k{i}", "message": b""} for i in range(99)]
        )
        assert signs(two)
        time.sleep(max(0, began + lease - time.monotonic()))
        for each in (one, two):
            with fails("UNAVAILABLE", "within its lease"):
                each.api.Sign(**ITEM)
            with fails("UNAVAILABLE"):
                each.api.GetKey(name="a")
            assert not each.is_ready()
            assert each.metric("pqsign_lease_remaining_seconds") == 0
        assert cold.code().name == "UNAVAILABLE"
        wait_until(lambda: two.metric("pqsign_database_up") == 0, "the gauge")
        with fails("UNAVAILABLE", "the database cannot be reached"):
            two.api.KeyGen(name="lost")
        with fails("UNAVAILABLE", "this replica is sealed, but the others may not be"):
            two.api.Seal()

    wait_until(lambda: one.is_ready() and two.metric("pqsign_database_up"), "the recovery")
    ok(two, "unseal")
    assert signs(one)
    assert signs(two)
    assert two.api.GetKey(name="kept").key == kept
    two.api.KeyGen(name="later")


@pytest.mark.parametrize("restart", [False, True])
def test_a_database_that_goes_back_in_time_is_followed(
    pair: Pair, postgres: Postgres, restart: bool
) -> None:
    one, two = pair
    one.api.RotateKey(name="a")
    wait_until(lambda: two.api.Sign(**ITEM).version == 2, "a poll")
    with suspended([two.pid]):
        one.api.DisableKey(name="a")
        sql(one, "DELETE FROM changes")
        if restart:
            with stopped(postgres):
                pass
        else:
            sql(one, "UPDATE replication SET revision = 0")
    wait_until(lambda: not signs(two), "the change")


def test_a_write_left_hanging_by_an_outage_fails_alone(
    new_daemon: NewDaemon, postgres: Postgres
) -> None:
    daemon = new_daemon(postgres=postgres).start()
    daemon.api.KeyGen(name="a")
    with contextlib.ExitStack() as stack:
        with daemon.logs("database is back"), waiting_write(daemon, postgres) as (hanging, _):
            stack.enter_context(suspended(sessions(daemon)))
        queued = daemon.api.begin("KeyGen", name="queued")
        assert not hanging.done()
        assert "does not answer" in hanging.details()
        assert signs(daemon)
        assert queued.result().key.name == "queued"


def test_a_write_that_loses_its_connection_fails_no_read(
    new_daemon: NewDaemon, postgres: Postgres
) -> None:
    daemon = new_daemon(postgres=postgres).start()
    daemon.api.KeyGen(name="a")
    with waiting_write(daemon, postgres) as (write, session):
        os.kill(session, signal.SIGTERM)
        assert write.code().name == "UNAVAILABLE"
        assert signs(daemon)


def test_a_batch_waits_only_once_for_a_table_that_is_locked(
    new_daemon: NewDaemon, postgres: Postgres
) -> None:
    daemon = new_daemon(postgres=postgres).start()
    daemon.api.KeyGen(name="a")
    with psycopg.connect(postgres.superuser(daemon.database)) as other:
        other.execute("LOCK TABLE keys")
        with fails("UNAVAILABLE", "does not answer"):
            daemon.api.BatchSign(requests=[{"key": f"k{i}", "message": b""} for i in range(99)])
        assert daemon.is_ready()
    wait_until(lambda: signs(daemon), "the recovery")
