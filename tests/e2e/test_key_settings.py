"""Keys that are bound to a context, and keys that verify after signing."""

import hashlib
import os
from pathlib import Path
from typing import Any

import pytest

import oracle
from harness import MIB, Daemon, fails, needs_root
from test_cli import ok, refused
from test_memory import mappings


@pytest.mark.parametrize("bound", [b"firmware", b""])
def test_a_bound_key_signs_with_its_context_alone(daemon: Daemon, bound: bytes) -> None:
    key = daemon.api.KeyGen(name="a", context=bound).key
    daemon.stop()
    api = daemon.start().api
    assert not api.GetKey(name="a").signs_mu
    prehash = {"prehash": {"hash": "SHA2-256", "digest": bytes(32)}}
    for context in {b"", b"firmware", b"firmware\0"} - {bound}:
        for use in ({"message": b"m"}, prehash):
            for method in (api.Sign, api.Verify):
                with fails("FAILED_PRECONDITION", "bound to the context.*no other"):
                    method(key="a", context=context, **use)
        with fails("FAILED_PRECONDITION", "bound to the context"):
            api.upload([{"header": {"key": "a", "context": context}}])
    mu = {"key": "a", "version": 1, "mu": bytes(64)}
    with fails("FAILED_PRECONDITION", "signs no mu"):
        api.Sign(**mu)
    assert "signs no mu" in api.BatchSign(requests=[mu]).results[0].error.message

    assert api.Sign(key="a", context=bound, **prehash).signature
    for reply in (
        api.Sign(key="a", message=b"m", context=bound),
        api.upload([{"header": {"key": "a", "context": bound}}, {"chunk": b"m"}]),
    ):
        assert oracle.verifies(key.public_key_pem, b"m", reply.signature, bound)


def test_settings_that_an_algorithm_lacks(daemon: Daemon) -> None:
    cases: list[tuple[dict[str, Any], str]] = [
        ({"algorithm": "Dilithium2", "context": b""}, "takes no context"),
        ({"algorithm": "X-Wing", "context": b"c"}, "takes no context"),
        ({"algorithm": "X-Wing", "verify_after_sign": True}, "does not sign"),
        ({"context": bytes(256)}, "at most 255"),
    ]
    for fields, cause in cases:
        with fails("INVALID_ARGUMENT", cause):
            daemon.api.KeyGen(name="a", **fields)


@pytest.mark.parametrize(
    ("algorithm", "uploads"), [("ML-DSA-65", 2), ("MLDSA65-Ed25519-SHA512", 0)]
)
def test_the_cli_signs_with_a_bound_key(daemon: Daemon, algorithm: str, uploads: int) -> None:
    flags = ["--algorithm", algorithm, "--context", "é", "--verify-after-sign"]
    created = ok(daemon, "key", "create", "a", *flags).decode()
    assert created.endswith('verifies after signing, bound to context "é"\n')
    message = os.urandom(17 * MIB)
    (daemon.home / "file").write_bytes(message)
    (daemon.home / "a.pem").write_bytes(ok(daemon, "key", "public", "a"))
    for source in ("file", "-"):
        stdin = message if source == "-" else b""
        ok(daemon, "sign", "--key", "a", source, "--output", "file.sig", stdin=stdin)
        ok(daemon, "verify", "--key", "a", "file")
        ok(daemon, "verify", "--public-key", "a.pem", "--context", "é", "file")
    assert daemon.metric("pqsign_requests_total", method="SignChunked", code="OK") == uploads
    for other in ("x", ""):
        assert "bound to" in refused(daemon, "sign", "--key", "a", "file", "--context", other)


def damage_matrix(daemon: Daemon, public_key: bytes) -> None:
    """A fault in the daemon's expanded key, which starts with tr and the public key."""
    start_of_key = hashlib.shake_256(public_key).digest(64) + public_key
    with Path(f"/proc/{daemon.pid}/mem").open("r+b", buffering=0) as memory:
        for start, end, name, flags in mappings(daemon.pid):
            if "wr" in flags and "secretmem" not in name:
                offset = os.pread(memory.fileno(), end - start, start).find(start_of_key)
                if offset >= 0:
                    os.pwrite(memory.fileno(), bytes(64), start + offset + 8192)


@needs_root
def test_a_faulty_signature_is_withheld(daemon: Daemon) -> None:
    keys = [
        daemon.api.KeyGen(name=n, verify_after_sign=n == "checked").key for n in ("checked", "b")
    ]
    daemon.stop()  # So that memory has one copy of each key.
    api = daemon.start().api
    for key in keys:
        api.Sign(key=key.name, message=b"m")
        damage_matrix(daemon, key.public_key)

    checked, unchecked = api.BatchSign(
        requests=[{"key": k.name, "message": b"m"} for k in keys]
    ).results
    assert not oracle.verifies(keys[1].public_key_pem, b"m", unchecked.response.signature)
    assert "was withheld" in checked.error.message
    assert daemon.metric("pqsign_withheld_signatures_total") == 1
    healed = api.Sign(key="checked", message=b"m").signature
    assert oracle.verifies(keys[0].public_key_pem, b"m", healed)
