"""Signing, key changes, sealing and a backup, all at once and up to the daemon's end."""

import contextlib
import random
import signal
from typing import Any

import grpc
import pytest

from api import Api, request
from audit_log import challenge, items, verify
from custody import ok
from harness import NewDaemon

ITEM = {"key": "a", "message": b"m"}
EXPECTED = {"OK", "FAILED_PRECONDITION", "UNAVAILABLE", "CANCELLED"}


def begin_any(api: Api, rng: random.Random) -> Any:
    choice = rng.random()
    if choice < 0.6:
        return api.begin("Sign", **ITEM)
    if choice < 0.7:
        return api.begin("BatchSign", requests=[ITEM | {"version": v} for v in (0, 1)] * 20)
    if choice < 0.8:
        parts = [request("SignChunked", header={"key": "a"}), request("SignChunked", chunk=b"m")]
        return api.stub("SignChunked").future(iter(parts))
    if choice < 0.85:
        return api.begin("Verify", **ITEM)
    return api.begin(rng.choice(["RotateKey", "DisableKey", "EnableKey", "EnableKey"]), name="a")


def signatures_in(reply: Any) -> list[Any]:
    parts = getattr(reply, "results", [reply])
    responses = [getattr(part, "response", part) for part in parts]
    return [response for response in responses if getattr(response, "signature", b"")]


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_each_signature_is_on_record_and_of_its_version(
    new_daemon: NewDaemon, end: signal.Signals
) -> None:
    daemon, rng = new_daemon(), random.Random(8)
    daemon.start().api.KeyGen(name="a")
    ok(daemon, "backup", "init", "shares")
    received = [daemon.api.Sign(**ITEM)]
    daemon.stop()
    for turn in range(4):
        api = daemon.start("--drain-seconds", "0", "--key-cache-size", "1").api
        api.EnableKey(name="a")
        calls = [begin_any(api, rng) for _ in range(300)]
        backup = api.Backup()
        calls[rng.randrange(100, 250)].exception()
        if turn % 2:
            calls.append(daemon.connect().begin("Seal"))
        calls += [begin_any(api, rng) for _ in range(30)]
        assert daemon.stop(end) == (0 if end == signal.SIGTERM else -end), daemon.log
        with contextlib.suppress(grpc.RpcError):
            list(backup)
        assert {call.code().name for call in calls} <= EXPECTED
        received += [
            s for call in calls if not call.exception() for s in signatures_in(call.result())
        ]

    verify(daemon)
    logged = {i["challenge"]: i["version"] for i in items(daemon) if "challenge" in i}
    api = daemon.start().api
    api.EnableKey(name="a")
    assert len({response.version for response in received}) > 1
    for response in received:
        assert logged[challenge(response.signature)] == response.version
    for response in rng.sample(received, min(len(received), 50)):
        assert api.Verify(signature=response.signature, **ITEM).version == response.version
