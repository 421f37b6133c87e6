"""What is measured, against whom, and the speed-up that each back end aims for."""

from __future__ import annotations

from dataclasses import dataclass

ALGORITHMS = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
DEFAULT_ALGORITHM = "ML-DSA-65"
KEMS = ("ML-KEM-512", "ML-KEM-768", "ML-KEM-1024")
BACKENDS = ("portable", "avx2", "avx512")

AWS_LC, CIRCL, OPENSSL = PEERS = ("aws-lc-rs", "CIRCL", "OpenSSL")
FASTEST_PEER = "fastest peer"
ONE_KEY = "one key"  # The same back end, signing with a single key.


@dataclass(frozen=True)
class Case:
    name: str  # Also the operation that our workers are given.
    title: str
    baseline: str  # The operation that it is compared with. Peers loop over a batch.
    against: str = FASTEST_PEER
    peers: tuple[str, ...] = PEERS
    algorithms: tuple[str, ...] = ALGORITHMS


CASES = {
    case.name: case
    for case in (
        Case("sign", "Sign, one request", "sign"),
        Case("sign-batch", "Sign, batch of 64", "sign"),
        Case("verify", "Verify, one request", "verify"),
        Case("verify-batch", "Verify, batch of 64", "verify"),
        Case("verify-cold", "Verify, unseen key", "verify-cold", AWS_LC),
        Case("keygen", "Generate a key", "keygen"),
        Case("sign-cold", "Sign, starting from the seed", "sign-cold"),
        Case("sign-1000-keys", "Sign, 1,000 keys", "sign", ONE_KEY, (), (DEFAULT_ALGORITHM,)),
        Case("shake256", "Hash 128 KiB", "shake256", OPENSSL, (OPENSSL,), (DEFAULT_ALGORITHM,)),
    )
}

KEM_CASES = {
    name: Case(name, title, name, peers=(AWS_LC, CIRCL), algorithms=KEMS)
    for name, title in (
        ("encapsulate", "Encapsulate"),
        ("decapsulate", "Decapsulate"),
        ("keygen", "Generate a key"),
    )
}

# Over each case's `against`.
_SPEEDUPS = {
    "sign": {"avx2": 2.3, "avx512": 4.0},
    "sign-batch": {"avx2": 2.7, "avx512": 6.0},
    "verify": {"avx2": 2.4, "avx512": 3.5},
    "verify-batch": {"avx2": 3.2, "avx512": 7.0},
    "verify-cold": {"avx2": 1.2, "avx512": 2.2},
    "keygen": {"avx2": 1.2, "avx512": 2.2},
    "sign-1000-keys": dict.fromkeys(BACKENDS, 0.5),
    "shake256": dict.fromkeys(BACKENDS, 1.0),
}
_ML_KEM_768_VECTOR_SPEEDUPS = {"encapsulate": 2.5, "decapsulate": 2.5, "keygen": 1.5}
_PORTABLE_OVER_OPENSSL = 2.0
_DEFAULT_AVX2_OVER_OPENSSL = {"sign": 10.0, "verify": 15.0}


def targets(case: Case, algorithm: str, backend: str) -> dict[str, float]:
    """The least speed-up that is aimed for, by whom it is over."""
    if algorithm in KEMS:
        aimed = algorithm == "ML-KEM-768" and backend != "portable"
        return {case.against: _ML_KEM_768_VECTOR_SPEEDUPS[case.name]} if aimed else {}
    found = {}
    if least := _SPEEDUPS.get(case.name, {}).get(backend):
        found[case.against] = least
    if backend == "portable" and case.peers == PEERS:
        found[OPENSSL] = _PORTABLE_OVER_OPENSSL
    if (algorithm, backend) == (
        DEFAULT_ALGORITHM,
        "avx2",
    ) and case.name in _DEFAULT_AVX2_OVER_OPENSSL:
        found[OPENSSL] = _DEFAULT_AVX2_OVER_OPENSSL[case.name]
    return found
