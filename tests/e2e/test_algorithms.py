"""Every algorithm through the API: what it says it can do, it does, and the rest it refuses."""

import hashlib
from collections.abc import Iterator
from typing import Any

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

import oracle
from harness import MIB, Daemon, NewDaemon, all_keys, fails

SIGNATURE, KEM = 1, 2
PRODUCTION, LEGACY, EXPERIMENTAL = 1, 2, 3


def with_keys(daemon: Daemon, kind: int) -> Iterator[tuple[Any, Any]]:
    """Each algorithm of that kind, with a new key that has its name."""
    rows = [row for row in daemon.api.ListAlgorithms().algorithms if row.kind == kind]
    assert len(rows) == {SIGNATURE: 27, KEM: 10}[kind]
    for row in rows:
        key = daemon.api.KeyGen(
            name=row.name, algorithm=row.name.upper(), allow_deterministic=row.can_be_deterministic
        ).key
        assert (key.algorithm, len(key.public_key)) == (row.name, row.public_key_size)
        assert bool(key.public_key_pem) == bool(row.oid)
        assert key.experimental == (row.status == EXPERIMENTAL)
        yield row, key


@pytest.fixture
def lab(new_daemon: NewDaemon) -> Daemon:
    return new_daemon().start("--allow-experimental")


def test_the_table(daemon: Daemon) -> None:
    rows = {row.name: row for row in daemon.api.ListAlgorithms().algorithms}
    statuses = [row.status for row in rows.values()]
    assert [statuses.count(s) for s in (PRODUCTION, LEGACY, EXPERIMENTAL)] == [14, 12, 11]
    assert all(row.allowed == (row.status != EXPERIMENTAL) for row in rows.values())
    dsa, kem = rows["ML-DSA-65"], rows["ML-KEM-768"]
    assert (dsa.public_key_size, dsa.private_key_size, dsa.signature_size) == (1952, 4032, 3309)
    assert (kem.public_key_size, kem.private_key_size, kem.ciphertext_size) == (1184, 2400, 1088)
    assert not rows["DilithiumG-weak"].constant_time
    # A full batch, and a full page of keys with their PEM, fit a stock client.
    assert all(512 * (row.signature_size + 100) < 4 * MIB for row in rows.values())
    assert all(500 * (2.4 * row.public_key_size + 400) < 4 * MIB for row in rows.values())


def test_each_scheme_signs_by_every_door_and_after_a_restart(lab: Daemon) -> None:
    pairs = list(with_keys(lab, SIGNATURE))
    lab.stop()
    api = lab.start("--allow-experimental").api
    items = [{"key": row.name, "message": b"message"} for row, _ in pairs]
    batch = api.BatchSign(requests=items).results
    for (row, key), item, result in zip(pairs, items, batch, strict=True):
        upload = api.upload([{"header": {"key": row.name}}, {"chunk": b"mess"}, {"chunk": b"age"}])
        signatures = {reply.signature for reply in (api.Sign(**item), result.response, upload)}
        assert len(signatures) == 3, f"{row.name} is not hedged"
        raw = {"public_key": key.public_key, "algorithm": row.name, "message": b"message"}
        for signature in signatures:
            assert len(signature) <= row.signature_size
            assert len(signature) == row.signature_size or row.signature_size_varies
            assert api.Verify(signature=signature, **item).valid, row.name
            assert api.Verify(signature=signature, **raw).valid, row.name
        flipped = bytes([signature[0] ^ 1]) + signature[1:]
        for bad in (flipped, signature[:-1], signature + b"\0", b""):
            assert not api.Verify(signature=bad, **item).valid, row.name
        assert lab.metric("pqsign_sign_attempts_count", algorithm=row.name) == 3


def test_each_ability_works_or_is_refused(lab: Daemon) -> None:
    for row, _ in with_keys(lab, SIGNATURE):
        sha3 = {"prehash": {"hash": "SHA3-256", "digest": bytes(32)}}
        for able, fields, cause in [
            (row.takes_context, {"message": b"m", "context": b"c"}, "takes no context"),
            (row.takes_mu, {"mu": bytes(64), "version": 1}, "takes no mu"),
            (row.takes_any_prehash, sha3, "takes no pre-hashed|takes only a SHA2"),
        ]:
            if able:
                signature = lab.api.Sign(key=row.name, **fields).signature
                assert lab.api.Verify(key=row.name, signature=signature, **fields).valid
                continue
            for method in (lab.api.Sign, lab.api.Verify):
                with fails("INVALID_ARGUMENT", cause):
                    method(key=row.name, **fields)
        if not row.takes_context:
            with fails("INVALID_ARGUMENT", "takes no context"):
                lab.api.upload([{"header": {"key": row.name, "context": b"c"}}])
        if row.can_be_deterministic:
            item = {"key": row.name, "message": b"m", "deterministic": True}
            assert lab.api.Sign(**item) == lab.api.Sign(**item)
        else:
            with fails("INVALID_ARGUMENT", "cannot sign deterministically"):
                lab.api.KeyGen(name="b", algorithm=row.name, allow_deterministic=True)
        for call in (lab.api.Encapsulate, lab.api.Decapsulate):
            with fails("INVALID_ARGUMENT", "not a KEM"):
                call(key=row.name)


def test_each_kem_agrees_with_itself_and_never_signs(lab: Daemon) -> None:
    pairs = list(with_keys(lab, KEM))
    lab.stop()
    api = lab.start().api
    for row, key in pairs:
        raw = {"public_key": key.public_key, "algorithm": row.name}
        by_name, by_value = api.Encapsulate(key=row.name), api.Encapsulate(**raw)
        assert (by_name.version, by_value.version, by_value.algorithm) == (1, 0, row.name)
        assert by_name.shared_secret != by_value.shared_secret
        for sent in (by_name, by_value):
            assert (len(sent.ciphertext), len(sent.shared_secret)) == (row.ciphertext_size, 32)
            got = api.Decapsulate(key=row.name, ciphertext=sent.ciphertext)
            assert (got.shared_secret, got.version) == (sent.shared_secret, 1)
        forged = bytes([sent.ciphertext[0] ^ 1]) + sent.ciphertext[1:]
        assert api.Decapsulate(key=row.name, ciphertext=forged).shared_secret != sent.shared_secret
        with fails("INVALID_ARGUMENT", f"ciphertext.*{row.ciphertext_size}"):
            api.Decapsulate(key=row.name, ciphertext=forged[1:])
        for method, signer in [("Sign", {"key": row.name}), ("Verify", raw)]:
            with fails("INVALID_ARGUMENT", "does not sign"):
                getattr(api, method)(message=b"", **signer)
        with fails("INVALID_ARGUMENT", "does not sign"):
            api.upload([{"header": {"key": row.name}}])
        counter, ours = "pqsign_kem_operations_total", {"algorithm": row.name}
        assert lab.metric(counter, operation="encapsulate", **ours) == 2
        assert lab.metric(counter, operation="decapsulate", **ours) == 3


def test_bad_recipients(daemon: Daemon) -> None:
    cases: list[tuple[dict[str, Any], str]] = [
        ({}, "no recipient"),
        ({"public_key": bytes(1184)}, "needs an algorithm"),
        ({"public_key": bytes(1183), "algorithm": "ML-KEM-768"}, "1184"),
        ({"public_key": b"\xff" * 1184, "algorithm": "ML-KEM-768"}, "not below q"),
    ]
    for fields, cause in cases:
        with fails("INVALID_ARGUMENT", cause):
            daemon.api.Encapsulate(**fields)


@pytest.mark.parametrize("name", ["MLDSA65-Ed25519-SHA512", "MLDSA65-ECDSA-P256-SHA512"])
def test_others_verify_both_halves_of_a_composite(daemon: Daemon, name: str) -> None:
    key = daemon.api.KeyGen(name="a", algorithm=name).key
    digest = hashlib.sha512(b"message").digest()
    prehash = {"hash": "SHA2-512", "digest": digest}
    signature = daemon.api.Sign(key="a", prehash=prehash, context=b"c").signature
    assert daemon.api.Verify(key="a", message=b"message", context=b"c", signature=signature).valid

    label = f"COMPSIG-{name}".encode()
    signed = b"CompositeAlgorithmSignatures2025" + label + b"\x01c" + digest
    pem = oracle.ml_dsa_65_pem(key.public_key[:1952])
    assert oracle.verifies(pem, signed, signature[:3309], label)
    point, half = key.public_key[1952:], signature[3309:]
    if "Ed25519" in name:
        ed25519.Ed25519PublicKey.from_public_bytes(point).verify(half, signed)
    else:
        classical = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        classical.verify(half, signed, ec.ECDSA(hashes.SHA256()))


def test_experimental_keys_are_listed_but_never_used_without_the_flag(lab: Daemon) -> None:
    keys = [key for _, key in with_keys(lab, SIGNATURE) if key.experimental]
    lab.stop()
    api = lab.start().api
    assert {k.name for k in all_keys(api) if k.experimental} == {k.name for k in keys}
    for key in keys:
        cases: list[tuple[str, dict[str, Any]]] = [
            ("KeyGen", {"name": "new", "algorithm": key.algorithm}),
            ("ImportKey", {"name": "new", "algorithm": key.algorithm, "wrapped_seed": b"x"}),
            ("Sign", {"key": key.name, "message": b""}),
            ("Verify", {"key": key.name, "message": b""}),
            ("Verify", {"public_key": key.public_key, "algorithm": key.algorithm, "message": b""}),
        ]
        for method, fields in cases:
            with fails("FAILED_PRECONDITION", "experimental.*--allow-experimental"):
                getattr(api, method)(**fields)
        with fails("FAILED_PRECONDITION", "--allow-experimental"):
            api.upload([{"header": {"key": key.name}}])


def test_series_stay_modest_and_the_daemon_small(lab: Daemon) -> None:
    assert lab.scrape().count("\npqsign_") < 2000
    for row, _ in with_keys(lab, SIGNATURE):
        lab.api.Sign(key=row.name, message=b"")
    assert lab.scrape().count("\npqsign_") < 3000
    assert lab.memory_use("VmRSS") < 50 * MIB
