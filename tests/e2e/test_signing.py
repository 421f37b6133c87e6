"""SigningService: unary calls, batches and uploads."""

import hashlib
import itertools
import random
import threading
from collections.abc import Iterator
from typing import Any

import pytest

import oracle
from api import path, request
from harness import MIB, Daemon, NewDaemon, fails, wait_until

# Each input is refused in the same way by Sign and Verify, alone and in a batch.
BAD_INPUTS: list[tuple[dict[str, Any], str, str]] = [
    ({"key": "absent", "message": b""}, "NOT_FOUND", 'no key named "absent"'),
    ({"key": "a\nb", "message": b""}, "INVALID_ARGUMENT", r'key name "a\\nb"'),
    ({"key": "", "message": b""}, "INVALID_ARGUMENT", "key name is empty"),
    ({"version": 2, "message": b""}, "NOT_FOUND", "no version 2"),
    ({}, "INVALID_ARGUMENT", "no input"),
    ({"message": b"", "context": bytes(256)}, "INVALID_ARGUMENT", "context.*255"),
    ({"mu": bytes(64)}, "INVALID_ARGUMENT", "explicit version"),
    ({"mu": bytes(63), "version": 1}, "INVALID_ARGUMENT", "mu.*64"),
    ({"mu": b"", "version": 1}, "INVALID_ARGUMENT", "mu.*64"),
    ({"mu": bytes(64), "version": 1, "context": b"c"}, "INVALID_ARGUMENT", "covers the context"),
    ({"prehash": {"hash": "MD5", "digest": bytes(16)}}, "INVALID_ARGUMENT", 'unknown hash "MD5"'),
    ({"prehash": {"hash": "SHA2-512", "digest": bytes(32)}}, "INVALID_ARGUMENT", "digest.*64"),
]


def mu(public_key: bytes, framed_message: bytes) -> bytes:
    return hashlib.shake_256(hashlib.shake_256(public_key).digest(64) + framed_message).digest(64)


@pytest.mark.parametrize("algorithm", oracle.ALGORITHMS)
def test_openssl_and_the_daemon_verify_a_signature(daemon: Daemon, algorithm: str) -> None:
    key = daemon.api.KeyGen(name="a", algorithm=algorithm).key
    signed = {"message": b"hello", "context": b"c" * 255}
    reply = daemon.api.Sign(key="a", **signed)
    assert (reply.version, reply.algorithm) == (1, algorithm)
    assert oracle.verifies(key.public_key_pem, b"hello", reply.signature, b"c" * 255)
    assert not oracle.verifies(key.public_key_pem, b"hello", reply.signature)

    raw = {"public_key": key.public_key, "algorithm": algorithm}
    for signer, version in (({"key": "a"}, 1), ({"key": "a", "version": 1}, 1), (raw, 0)):
        verdict = daemon.api.Verify(signature=reply.signature, **signer, **signed)
        assert (verdict.valid, verdict.version) == (True, version)


def test_a_bad_signature_is_false_and_not_an_error(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    good = daemon.api.Sign(key="a", message=b"").signature
    assert daemon.api.Verify(key="a", message=b"", signature=good).valid
    for bad in (b"", good[:-1], good + b"\0", bytes([good[0] ^ 1]) + good[1:], bytes(MIB)):
        verdict = daemon.api.Verify(key="a", message=b"", signature=bad)
        assert (verdict.HasField("valid"), verdict.valid, verdict.version) == (True, False, 0)


def test_signing_is_hedged_unless_both_key_and_caller_say_otherwise(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="plain")
    daemon.api.KeyGen(name="allowed", allow_deterministic=True)

    def distinct(**fields: Any) -> int:
        return len({daemon.api.Sign(message=b"m", **fields).signature for _ in range(3)})

    assert distinct(key="plain") == distinct(key="allowed") == 3
    assert distinct(key="allowed", deterministic=True) == 1
    with fails("FAILED_PRECONDITION", "allow_deterministic"):
        distinct(key="plain", deterministic=True)


def test_every_door_gives_the_same_bytes(daemon: Daemon) -> None:
    key = daemon.api.KeyGen(name="a", allow_deterministic=True).key
    fixed = {"key": "a", "version": 1, "deterministic": True}
    message = random.Random(1).randbytes(3 * MIB)
    whole = {"message": message, "context": b"ctx", **fixed}
    expected = daemon.api.Sign(**whole)

    assert daemon.api.Sign(mu=mu(key.public_key, b"\0\3ctx" + message), **fixed) == expected
    assert daemon.api.BatchSign(requests=[whole]).results[0].response == expected
    cuts = [0, 0, 1, 136, 137, 2 * MIB, len(message)]
    chunks = [{"chunk": message[start:end]} for start, end in itertools.pairwise(cuts)]
    assert daemon.api.upload([{"header": {"context": b"ctx", **fixed}}, *chunks]) == expected
    assert daemon.api.upload([{"header": fixed}]) == daemon.api.Sign(message=b"", **fixed)


def test_prehash_is_hash_ml_dsa(daemon: Daemon) -> None:
    key = daemon.api.KeyGen(name="a").key
    digest = hashlib.sha512(b"m").digest()
    prehash = {"hash": "sha2-512", "digest": digest}
    signature = daemon.api.Sign(key="a", prehash=prehash).signature
    framed = b"\1\0" + bytes.fromhex("0609608648016503040203") + digest

    def valid(**signed: Any) -> bool:
        return bool(daemon.api.Verify(key="a", version=1, signature=signature, **signed).valid)

    assert valid(prehash=prehash)
    assert valid(mu=mu(key.public_key, framed))
    assert not valid(message=b"m")


def test_the_limit_on_a_message_is_16_mib(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a", algorithm="ML-DSA-87")
    largest = {"key": "a", "message": bytes(16 * MIB), "context": bytes(255)}
    assert daemon.api.Verify(signature=daemon.api.Sign(**largest).signature, **largest).valid
    with fails("INVALID_ARGUMENT", "16777217 bytes, over the limit of 16 MiB"):
        daemon.api.Sign(key="a", message=bytes(16 * MIB + 1))
    with fails("INVALID_ARGUMENT", "chunk has 16777217 bytes"):
        daemon.api.upload([{"header": {"key": "a"}}, {"chunk": bytes(16 * MIB + 1)}])
    with fails("RESOURCE_EXHAUSTED", "larger than max"):
        daemon.api.Sign(key="a", message=bytes(18 * MIB))
    with fails("RESOURCE_EXHAUSTED", "larger than max"):
        daemon.api.upload([{"header": {"key": "a"}}, {"chunk": bytes(18 * MIB)}])


@pytest.mark.parametrize("method", ["Sign", "Verify"])
def test_bad_inputs_fail_alone(daemon: Daemon, method: str) -> None:
    daemon.api.KeyGen(name="a")
    good = {"key": "a", "message": b""}
    bad = [{"key": "a"} | fields for fields, _, _ in BAD_INPUTS]
    batch = [item for fields in bad for item in (good, fields)]
    results = getattr(daemon.api, f"Batch{method}")(requests=batch).results
    assert all(result.HasField("response") for result in results[::2])

    for fields, (_, code, cause), result in zip(bad, BAD_INPUTS, results[1::2], strict=True):
        call = daemon.api.begin(method, **fields)
        with fails(code, cause):
            call.result()
        assert (result.error.code, result.error.message) == (call.code().value[0], call.details())


def test_bad_signers(daemon: Daemon) -> None:
    raw = daemon.api.KeyGen(name="a").key.public_key
    cases: list[tuple[dict[str, Any], str]] = [
        ({}, "no signer"),
        ({"public_key": raw}, "needs an algorithm"),
        ({"public_key": raw, "algorithm": "RSA"}, "unknown algorithm"),
        ({"public_key": raw, "algorithm": "ML-DSA-65", "version": 1}, "version goes with key"),
        ({"public_key": b"", "algorithm": "ML-DSA-65"}, "public key.*1952"),
        ({"public_key": raw, "algorithm": "ML-DSA-44"}, "public key.*1312"),
        ({"key": "a", "algorithm": "ML-DSA-44"}, "is ML-DSA-65, not ML-DSA-44"),
    ]
    # With the key in the cache, so that a hit cannot skip a check.
    assert not daemon.api.Verify(public_key=raw, algorithm="ML-DSA-65", message=b"").valid
    for signer, cause in cases:
        with fails("INVALID_ARGUMENT", cause):
            daemon.api.Verify(message=b"", **signer)


def test_malformed_requests(daemon: Daemon) -> None:
    for method in ("Sign", "BatchSign", "KeyGen"):
        with fails("INVALID_ARGUMENT", f"not a well-formed pqsign.v1.{method}Request"):
            daemon.api.channel.unary_unary(path(method))(b"\x0a\x7f")


def test_batches_keep_their_order_with_tiny_caches(new_daemon: NewDaemon) -> None:
    api = new_daemon().start("--key-cache-size", "2", "--public-key-cache-size", "2").api
    rng = random.Random(2)
    keys = [api.KeyGen(name=f"k{i}", algorithm=oracle.ALGORITHMS[i % 3]).key for i in range(70)]
    items = [(rng.choice(keys), rng.randbytes(rng.randrange(1, 300))) for _ in range(512)]
    requests = [{"key": key.name, "message": message} for key, message in items]

    for call in [api.begin("BatchSign", requests=requests) for _ in range(3)]:
        checks = [
            {
                "public_key": key.public_key,
                "algorithm": key.algorithm,
                "message": message if i % 5 else b"",
                "signature": result.response.signature,
            }
            for i, ((key, message), result) in enumerate(
                zip(items, call.result().results, strict=True)
            )
        ]
        verdicts = [result.response.valid for result in api.BatchVerify(requests=checks).results]
        assert verdicts == [i % 5 != 0 for i in range(512)]


def test_the_limit_on_a_batch_is_512(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a", algorithm="ML-DSA-87")
    item = {"key": "a", "message": b""}
    assert not daemon.api.BatchSign().results
    results = daemon.api.BatchSign(requests=[item] * 512).results
    assert len({result.response.signature for result in results}) == 512
    for method in (daemon.api.BatchSign, daemon.api.BatchVerify):
        with fails("INVALID_ARGUMENT", "513 items, over the limit of 512"):
            method(requests=[item] * 513)

    with fails("INVALID_ARGUMENT", "4000000 items"):
        daemon.api.channel.unary_unary(path("BatchSign"))(b"\x0a\x00" * 4_000_000)
    assert daemon.memory_use("VmHWM") < 100 * MIB


def test_an_upload_needs_constant_memory(daemon: Daemon) -> None:
    key = daemon.api.KeyGen(name="a").key
    chunk = random.Random(3).randbytes(MIB // 4)
    reply = daemon.api.upload([{"header": {"key": "a"}}, *[{"chunk": chunk}] * 800])
    assert daemon.memory_use("VmHWM") < 100 * MIB
    signed = mu(key.public_key, b"\0\0" + chunk * 800)
    assert daemon.api.Verify(key="a", version=1, mu=signed, signature=reply.signature).valid


def test_bad_uploads(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    header = {"header": {"key": "a"}}
    cases: list[tuple[list[dict[str, Any]], str, str]] = [
        ([], "INVALID_ARGUMENT", "ended before its header"),
        ([{"chunk": b"x"}], "INVALID_ARGUMENT", "first message must be a header"),
        ([header, header], "INVALID_ARGUMENT", "must be a chunk"),
        ([header, {}], "INVALID_ARGUMENT", "must be a chunk"),
        ([{"header": {}}], "INVALID_ARGUMENT", "key name is empty"),
        ([{"header": {"key": "b"}}], "NOT_FOUND", 'no key named "b"'),
        ([{"header": {"key": "a", "version": 2}}], "NOT_FOUND", "no version 2"),
        ([{"header": {"key": "a", "context": bytes(256)}}], "INVALID_ARGUMENT", "context"),
        ([{"header": {"key": "a", "deterministic": True}}], "FAILED_PRECONDITION", "determin"),
    ]
    for parts, code, cause in cases:
        with fails(code, cause):
            daemon.api.upload(parts)


def test_a_broken_upload_signs_no_prefix(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    header = request("SignChunked", header={"key": "a"}).SerializeToString()
    upload = daemon.api.channel.stream_unary(path("SignChunked"))
    with fails("INVALID_ARGUMENT", "not a well-formed"):
        upload(iter([header, b"\x12\x7f"]))

    over = threading.Event()

    def stalled() -> Iterator[bytes]:
        yield header
        over.wait()

    lookups = daemon.metric("pqsign_cache_lookups_total")
    call = upload.future(stalled())
    wait_until(lambda: daemon.metric("pqsign_cache_lookups_total") > lookups, "the header")
    call.cancel()
    over.set()
    wait_until(lambda: daemon.metric("pqsign_pending_bytes") == 0, "the upload to end")
    assert daemon.metric("pqsign_sign_attempts_count") == 0


def test_an_upload_that_lost_a_part_is_not_signed(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    parts = [
        {"header": {"key": "a", "ends_with_size": True}},
        {"chunk": b"ab"},
        {"chunk": b"c"},
        {"size": 3},
    ]
    for lost in (1, 2, 3):
        with fails("UNAVAILABLE", "lost on the way"):
            daemon.api.upload(parts[:lost] + parts[lost + 1 :])
    assert daemon.metric("pqsign_sign_attempts_count") == 0
    signature = daemon.api.upload(parts).signature
    assert daemon.api.Verify(key="a", message=b"abc", signature=signature).valid
