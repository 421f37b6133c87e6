"""No door drops a version or a context, or signs with a key that has left force.

CMS over mixed line ends and from a pipe is in test_cms.py, and a small memlock limit in
test_memory.py.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

import doors
from api import request
from audit_log import items
from cryptoki import Cryptoki
from custody import ok
from doors import MESSAGE, Doors, RefusedError
from harness import MIB, Daemon, NewDaemon, wait_until

STOPS = {
    "DisableKey": ({"name": "leaf", "version": 1}, "disabled|CKR_FUNCTION_REJECTED"),
    "DestroyKey": ({"name": "leaf"}, "destruction|CKR_FUNCTION_REJECTED"),
    "Seal": ({}, "sealed|CKR_DEVICE_ERROR"),
}


@pytest.fixture
def module(daemon: Daemon, monkeypatch: pytest.MonkeyPatch) -> Iterator[Cryptoki]:
    monkeypatch.setenv("PQSIGN_ADDRESS", daemon.address)
    loaded = Cryptoki()
    assert loaded.Initialize(None) == "CKR_OK"
    yield loaded
    loaded.Finalize(None)


@pytest.mark.parametrize("bound", [False, True])
def test_each_door_keeps_the_version_and_the_context(
    daemon: Daemon, module: Cryptoki, bound: bool
) -> None:
    context = "çontext".encode()
    first = daemon.api.KeyGen(name="leaf", **({"context": context} if bound else {})).key
    daemon.api.RotateKey(name="leaf")
    openssl = load_pem_public_key(first.public_key_pem.encode())
    with Doors(daemon, module, context) as ways:
        for door in doors.SHOW_THE_CONTEXT if bound else doors.TAKE_A_CONTEXT:
            finish = door(ways)
            daemon.api.RotateKey(name="leaf")
            openssl.verify(finish(), MESSAGE, context)


def test_each_item_is_verified_by_its_own_version_and_context(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    daemon.api.RotateKey(name="a")
    kinds = [
        {"key": "a", "message": b"m", "version": version, "context": context}
        for version in (1, 2)
        for context in (b"", b"c")
    ]
    for made, signed in zip(kinds, daemon.api.BatchSign(requests=kinds).results, strict=True):
        checks = [kind | {"signature": signed.response.signature} for kind in kinds]
        results = daemon.api.BatchVerify(requests=checks).results
        assert [result.response.valid for result in results] == [kind == made for kind in kinds]


@pytest.mark.parametrize("stop", STOPS)
def test_no_door_finishes_after_a_stop(daemon: Daemon, module: Cryptoki, stop: str) -> None:
    daemon.api.KeyGen(name="leaf")
    ok(daemon, "cert", "self-sign", "--key=leaf", "--subject=CN=Leaf", "-o", "chain.pem")
    daemon.api.RotateKey(name="leaf")
    fields, cause = STOPS[stop]
    with Doors(daemon, module, b"") as ways, ThreadPoolExecutor(len(doors.ALL)) as pool:
        begun = {door.__name__: door(ways) for door in doors.ALL}
        getattr(daemon.api, stop)(**fields)
        for name, end in {name: pool.submit(finish) for name, finish in begun.items()}.items():
            assert isinstance(end.exception(), RefusedError), name
            assert re.search(cause, str(end.exception())), name
    by_first = [item for item in items(daemon) if "challenge" in item and item["version"] == 1]
    assert len(by_first) == 1  # The certificate.


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("_", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 7))])
def test_a_stop_waits_for_the_signatures_in_hand(new_daemon: NewDaemon, stop: str, _: int) -> None:
    """A long message often keeps a worker in mid-signature for longer than a stop takes."""
    long = request("Sign", message=bytes(16 * MIB), **doors.KEY)
    parts = [request("SignChunked", header=doors.KEY), request("SignChunked", chunk=bytes(MIB))]
    daemon = new_daemon().start("--workers=8", "--max-pending-mib=256", "--backend=portable")
    api, other = daemon.api, daemon.connect()
    other.KeyGen(name="leaf")
    other.Sign(message=b"", **doors.KEY)
    singles = [api.stub("Sign").future(long) for _ in range(6)]
    uploads = [api.stub("SignChunked").future(iter(parts)) for _ in range(4)]
    batch = api.begin("BatchSign", requests=[doors.KEY | {"message": b""}] * 512)
    wait_until(
        lambda: singles[0].done() or daemon.metric("pqsign_pending_bytes", lane="unary") > 16 * MIB,
        "a long message to arrive",
    )

    getattr(other, stop)(**STOPS[stop][0])
    made = daemon.metric("pqsign_sign_attempts_count")
    arrived = 1 + sum(not call.exception() for call in singles + uploads)
    arrived += sum(result.HasField("response") for result in batch.result().results)
    assert arrived == made == sum("challenge" in item for item in items(daemon))
