"""Bounded memory, dropped work and fairness. These tests check order, never time."""

import queue
from typing import Any

import pytest

from api import Api, path, request
from audit_log import records
from harness import MIB, Daemon, NewDaemon, fails, wait_until

ITEM = {"key": "a", "message": b"m"}
BATCH = [ITEM] * 512


@pytest.fixture
def slow(new_daemon: NewDaemon) -> Daemon:
    """Takes seconds to sign all that it will queue."""
    daemon = new_daemon().start("--workers", "1", "--backend", "portable")
    daemon.api.KeyGen(name="a", algorithm="ML-DSA-87")
    daemon.api.Sign(**ITEM)
    return daemon


def flood(daemon: Daemon, api: Api) -> list[Any]:
    calls = [api.begin("BatchSign", requests=BATCH) for _ in range(40)]
    wait_until(lambda: any(c.done() and c.exception() for c in calls), "a refusal")
    assert daemon.metric("pqsign_pending_bytes") <= 128 * MIB
    return calls


def test_a_flood_is_refused_and_starves_no_one(slow: Daemon) -> None:
    slow.api.KeyGen(name="cold")
    calls = flood(slow, slow.connect())
    others = [
        slow.api.begin("Sign", **ITEM),
        slow.api.begin("BatchSign", requests=[ITEM] * 8),
        slow.api.begin("Sign", key="cold", message=b""),
        slow.api.begin("KeyGen", name="b"),
    ]
    single, batch, cold, made = (call.result() for call in others)
    assert single.signature
    assert batch.results[7].response.signature
    assert cold.signature
    assert made.key.version == 1

    assert {call.code().name for call in calls} == {"OK", "RESOURCE_EXHAUSTED"}
    with fails("RESOURCE_EXHAUSTED", "overloaded"):
        next(call for call in calls if call.exception()).result()
    assert all(len(call.result().results) == 512 for call in calls if not call.exception())
    # Another connection's calls, and even its batch, overtook what was queued.
    sizes = [len(record["items"]) for record in records(slow, "Sign", "BatchSign", "KeyGen")]
    assert sizes[-2:] == [512, 512]


def test_floods_from_many_connections_leave_unary_calls_alone(slow: Daemon) -> None:
    calls = [call for _ in range(6) for call in flood(slow, slow.connect())]
    for call in [slow.api.begin("Sign", **ITEM) for _ in range(50)]:
        assert call.result().signature
    assert slow.metric("pqsign_queue_depth", queue="signing") > 512

    for call in calls:
        call.cancel()
    wait_until(lambda: slow.metric("pqsign_pending_bytes") == 0, "the queue to empty")
    assert slow.metric("pqsign_dropped_operations_total") > 512


def test_expired_work_is_dropped(slow: Daemon) -> None:
    batch = request("BatchSign", requests=BATCH)
    calls = [slow.api.stub("BatchSign").future(batch, timeout=0.3) for _ in range(15)]
    assert "DEADLINE_EXCEEDED" in {call.code().name for call in calls}
    wait_until(lambda: slow.metric("pqsign_pending_bytes") == 0, "the queue to empty")
    dropped = slow.metric("pqsign_dropped_operations_total")
    signed = slow.metric("pqsign_sign_attempts_count") - 1
    assert dropped > 0
    assert dropped + signed == slow.metric("pqsign_batch_size_sum")


def test_calls_past_the_stream_limit_wait_and_do_not_fail(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    calls = [daemon.api.begin("Sign", **ITEM) for _ in range(3000)]
    assert {call.code().name for call in calls} == {"OK"}


def test_concurrent_unary_calls_share_turns(slow: Daemon) -> None:
    for call in [slow.api.begin("Sign", **ITEM) for _ in range(500)]:
        call.result()
    assert slow.metric("pqsign_turn_size_count") < slow.metric("pqsign_turn_size_sum") == 501


@pytest.mark.parametrize("tls", [False, True])
def test_a_caller_who_stops_reading_blocks_only_itself(new_daemon: NewDaemon, tls: bool) -> None:
    daemon = new_daemon().start_with_tls("--max-pending-mib", "32")
    connect = daemon.connect_with_tls if tls else daemon.connect
    daemon.api.KeyGen(name="a")
    deaf = connect(**{"grpc.http2.bdp_probe": 0})
    # Called as a stream that is never read, so the reply stalls in HTTP/2's flow control.
    unread = deaf.channel.unary_stream(path("BatchSign"))
    calls: list[Any] = []

    def all_answered() -> bool:
        return daemon.metric("pqsign_requests_total", method="BatchSign") == len(calls)

    for _ in range(8):
        calls.append(unread(request("BatchSign", requests=BATCH).SerializeToString()))
        wait_until(all_answered, "an answer")
    assert daemon.metric("pqsign_requests_total", method="BatchSign", code="OK") == 4
    assert daemon.metric("pqsign_requests_total", code="RESOURCE_EXHAUSTED") == 4

    other = connect()
    assert other.Sign(**ITEM).signature
    assert len(other.BatchSign(requests=BATCH).results) == 512
    deaf.channel.close()
    wait_until(lambda: daemon.metric("pqsign_pending_bytes") == 0, "its share to be freed")


def test_memory_comes_back_after_a_flood_of_large_messages(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    before = daemon.memory_use("VmRSS")
    message = bytes(16 * MIB)
    clients = [daemon.connect() for _ in range(4)]
    calls = [api.begin("Sign", key="a", message=message) for api in clients * 6]
    assert "OK" in {call.code().name for call in calls}
    assert daemon.memory_use("VmHWM") > before + 48 * MIB
    wait_until(lambda: daemon.memory_use("VmRSS") < before + 32 * MIB, "memory to come back")


UNKNOWN_FIELDS = b"\x7a\x00" * (4 * MIB)  # Field 15, empty.
LENGTH = b"\x80\x80\x80\x04"  # Of those.


@pytest.mark.parametrize(
    ("method", "start"),
    [("Sign", b""), ("BatchSign", b"\x0a" + LENGTH), ("SignChunked", b"\x0a" + LENGTH)],
)
def test_unknown_fields_cannot_multiply_a_request(
    daemon: Daemon, method: str, start: bytes
) -> None:
    before = daemon.memory_use("VmHWM")
    with fails("INVALID_ARGUMENT", "over 64 fields"):
        daemon.api.channel.unary_unary(path(method))(start + UNKNOWN_FIELDS)
    assert daemon.memory_use("VmHWM") < before + 48 * MIB


def test_a_few_unknown_fields_are_ignored(daemon: Daemon) -> None:
    newer = request("KeyGen", name="a").SerializeToString() + UNKNOWN_FIELDS[:100]
    daemon.api.channel.unary_unary(path("KeyGen"))(newer)
    assert daemon.api.GetKey(name="a").key.version == 1


def test_open_reflection_streams_take_a_bounded_number_of_threads(daemon: Daemon) -> None:
    reflect = daemon.connect().channel.stream_stream(
        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
    )
    silence: queue.SimpleQueue[None] = queue.SimpleQueue()
    calls = [reflect(iter(silence.get, None)) for _ in range(100)]
    try:
        wait_until(lambda: any(call.done() for call in calls), "a refusal")
        assert {call.code().name for call in calls if call.done()} == {"RESOURCE_EXHAUSTED"}
        assert daemon.cli("health").returncode == 0
        assert daemon.api.KeyGen(name="a").key.version == 1
    finally:
        for _ in calls:
            silence.put(None)
