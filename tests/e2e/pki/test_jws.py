"""JWS and JWKS, judged by pyca/cryptography and by RFC 9964's examples."""

import base64
import hashlib
import json
import time

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa
from office import MIXED_LINE_ENDS, ML_DSA, Office

import vectors
from harness import MIB

VERIFY = "pqsign jws verify --jwks keys.json -"
KEY = mldsa.MLDSA44PrivateKey.from_seed_bytes(bytes(range(32)))


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=")


def decode(text):
    return base64.urlsafe_b64decode(text + b"==")


def foreign_jws(header, payload=b"payload"):
    signed = encode(header.encode()) + b"." + encode(payload)
    return signed + b"." + encode(KEY.sign(signed))


def foreign_jwk(**members):
    public_key = encode(KEY.public_key().public_bytes_raw()).decode()
    return {"kty": "AKP", "alg": "ML-DSA-44", "pub": public_key} | members


@pytest.mark.parametrize("algorithm", ML_DSA)
def test_pyca_verifies_ours_from_the_key_set(daemon, algorithm):
    office = Office(daemon)
    daemon.api.KeyGen(name="k", algorithm=algorithm)
    office.run("pqsign jwks k -o keys.json")
    (jwk,) = json.loads(office.read("keys.json"))["keys"]
    required = f'{{"alg":"{algorithm}","kty":"AKP","pub":"{jwk["pub"]}"}}'
    kid = encode(hashlib.sha256(required.encode()).digest()).decode()
    assert jwk == json.loads(required) | {"kid": kid, "use": "sig"}
    kind = getattr(mldsa, f"MLDSA{algorithm[-2:]}PublicKey")
    key = kind.from_public_bytes(decode(jwk["pub"].encode()))
    for payload in (MIXED_LINE_ENDS, b""):
        jws = office.run("""pqsign jws sign --key k --type 'a","alg":"none' -""", payload)
        header, body, signature = jws.strip().split(b".")
        assert json.loads(decode(header)) == {"alg": algorithm, "kid": kid, "typ": 'a","alg":"none'}
        assert decode(body) == payload
        key.verify(decode(signature), header + b"." + body)
        assert office.run(VERIFY, jws) == payload


def test_the_key_set_follows_rotation(daemon):
    office = Office(daemon)
    for name in ("a", "b"):
        daemon.api.KeyGen(name=name)
    office.run("pqsign key rotate a")
    old = office.run("pqsign jws sign --key a --key-version 1 -", b"old")
    new = office.run("pqsign jws sign --key a -", b"new")
    office.run("pqsign jwks a b a -o keys.json")
    assert len(json.loads(office.read("keys.json"))["keys"]) == 3
    assert office.run(VERIFY, old) + office.run(VERIFY, new) == b"oldnew"
    office.run("pqsign key disable a --key-version 1")
    office.run("pqsign jwks a -o keys.json")
    assert "no key in the set" in office.refusal(VERIFY, old, status=1)
    office.run("pqsign key disable b")
    assert "no version of the key b" in office.refusal("pqsign jwks a b")


def test_limits_and_other_algorithms(daemon):
    office = Office(daemon)
    daemon.api.KeyGen(name="k")
    office.run("pqsign jwks k -o keys.json")
    largest = bytes(16 * MIB)
    assert office.run(VERIFY, office.run("pqsign jws sign --key k -", largest)) == largest
    assert "16 MiB" in office.refusal("pqsign jws sign --key k /dev/zero")
    for algorithm in ("MLDSA44-Ed25519-SHA512", "Dilithium2", "ML-KEM-768"):
        name = algorithm.lower()
        daemon.api.KeyGen(name=name, algorithm=algorithm)
        assert "only ML-DSA" in office.refusal(f"pqsign jwks {name}")
        assert algorithm in office.refusal(f"pqsign jws sign --key {name} -")


def test_what_is_and_is_not_verified(new_daemon):
    office = Office(new_daemon())
    good = foreign_jws('{"alg":"ML-DSA-44"}')
    key_set = json.dumps({"keys": [{"kty": "RSA"}, 5, foreign_jwk(kid="a")]}, indent=1).encode()
    for saved in (
        json.dumps(foreign_jwk()).encode(),
        b"\xef\xbb\xbf" + key_set.replace(b"\n", b"\r\n"),
    ):
        office.write("keys.json", saved)
        assert office.run(VERIFY, b"\xef\xbb\xbf\r\n" + good + b" \r\n") == b"payload"
    for jws, cause in [
        (good.replace(encode(b"payload"), encode(b"another")), "another header, payload or key"),
        (good[: good.rindex(b".") + 1], "another header, payload or key"),
        (good + b"=", "base64url"),
        (good[:-1] + bytes([good[-1] + 1]), "base64url"),
        (good + b".x", "three parts"),
        (b"", "three parts"),
        (foreign_jws('{"alg":"none"}'), "no key"),
        (foreign_jws('{"alg":"ML-DSA-65"}'), "no key"),
        (foreign_jws('{"alg":"ML-DSA-44","kid":"b"}'), "no key"),
        (foreign_jws('{"alg":"none","alg":"ML-DSA-44"}'), "twice"),
        (foreign_jws('{"alg":"ML-DSA-44","b64":false,"crit":["b64"]}'), "crit"),
        (foreign_jws("[" * 10_000), "deeply"),
    ]:
        assert cause in office.refusal(VERIFY, jws, status=1), jws[:80]
    for members, cause in [
        ({"use": "enc"}, "no ML-DSA key"),
        ({"key_ops": ["sign"]}, "no ML-DSA key"),
        ({"keys": None}, "no ML-DSA key"),
        ({"pub": "AAAA"}, "wrong length"),
    ]:
        office.write("keys.json", json.dumps(foreign_jwk(**members)).encode())
        assert cause in office.refusal(VERIFY, good)


def test_a_jwt_is_good_only_in_its_time(new_daemon):
    office = Office(new_daemon())
    office.write("keys.json", json.dumps(foreign_jwk()).encode())
    now = time.time()

    def token(claims, **header):
        return foreign_jws(json.dumps({"alg": "ML-DSA-44"} | header), claims.encode())

    for claims in ({}, {"exp": now + 600, "nbf": now + 30}, {"exp": 1e300, "nbf": -1e300}):
        assert json.loads(office.run(VERIFY, token(json.dumps(claims), typ="JWT"))) == claims
    for claims, cause in [
        (json.dumps({"exp": now - 1}), "expired at"),
        (json.dumps({"nbf": now + 600}), "not valid before"),
        ('{"exp":"1"}', "exp is no number"),
        ('{"exp":1,"exp":9e9}', "twice"),
        ("text", "not a JSON object"),
    ]:
        assert cause in office.refusal(VERIFY, token(claims, typ="JWT"), status=1)
    for kind in ("jwt", "application/JWT", "at+jwt"):
        assert "expired at 1970" in office.refusal(VERIFY, token('{"exp":1}', typ=kind), status=1)
    assert office.run(VERIFY, token('{"exp":1}', typ="JOSE")) == b'{"exp":1}'
    assert office.run(VERIFY, token("a.b.c", typ="JWT", cty="JWT")) == b"a.b.c"


@vectors.needs_vectors
@pytest.mark.parametrize("level", [44, 65, 87])
def test_rfc_9964s_examples(daemon, level):
    office = Office(daemon)
    example = json.loads((vectors.FOLDER / f"jose-cose/ML_DSA_{level}.jose.json").read_text())
    office.run(
        f"pqsign key import k - --raw --algorithm ML-DSA-{level}", bytes.fromhex(example["priv"])
    )
    office.run("pqsign jwks k -o keys.json")
    (jwk,) = json.loads(office.read("keys.json"))["keys"]
    assert (jwk["kid"], jwk["pub"]) == (example["jwk"]["kid"], example["jwk"]["pub"])
    jws = example["jws"].encode()
    payload = office.run(VERIFY, jws)
    assert payload == decode(jws.split(b".")[1])
    ours = office.run("pqsign jws sign --key k -", payload)
    assert ours.split(b".")[:2] == jws.split(b".")[:2]
