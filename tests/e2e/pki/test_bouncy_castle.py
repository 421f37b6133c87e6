"""Composite certificates, requests, CRLs and CMS pass between `pqsign` and Bouncy Castle."""

import subprocess
from pathlib import Path

from office import MIXED_LINE_ENDS, Office

from tools.java import with_bouncy_castle

ALGORITHMS = [
    "ML-DSA-65",
    "MLDSA44-Ed25519-SHA512",
    "MLDSA44-ECDSA-P256-SHA256",
    "MLDSA65-ECDSA-P256-SHA512",
    "MLDSA65-ECDSA-P384-SHA512",
    "MLDSA65-Ed25519-SHA512",
    "MLDSA87-ECDSA-P384-SHA512",
    "MLDSA87-ECDSA-P521-SHA512",
]


def office_of(daemon, algorithm):
    """Returns a folder for the algorithm, and the flags that name its CA."""
    office = Office(daemon)
    office.home = daemon.home / algorithm
    office.home.mkdir(exist_ok=True)
    return office, f"--key {algorithm.lower()}/root --issuer root.pem"


def test_both_directions(daemon):
    for algorithm in ALGORITHMS:
        office, ca = office_of(daemon, algorithm)
        root, leaf = (f"{algorithm.lower()}/{role}" for role in ("root", "leaf"))
        for name in (root, leaf):
            daemon.api.KeyGen(name=name, algorithm=algorithm)
        office.run(f"pqsign cert self-sign --key {root} --subject CN=Root -o root.pem")
        office.run(f"pqsign cert csr --key {leaf} --subject CN=Leaf --der -o leaf.csr")
        office.run(f"pqsign cert issue {ca} --profile code-signing leaf.csr -o leaf.pem")
        office.revoke("leaf.pem", "root.crl", f"pqsign cert crl {ca}")
        office.write("file", MIXED_LINE_ENDS)
        office.run(f"pqsign cms sign --key {leaf} --cert leaf.pem --der file")

    java = with_bouncy_castle(Path(__file__).with_name("BouncyCastle.java"))
    checked = subprocess.check_output([*java, *ALGORITHMS], cwd=daemon.home, text=True)
    assert checked.split() == ALGORITHMS

    for algorithm in ALGORITHMS:
        office, ca = office_of(daemon, algorithm)
        office.run(f"pqsign cert issue {ca} --profile client bc.csr")
        assert office.read("bc.cms").startswith(b"\x30\x80")  # BER, with open lengths.
        for signature in ("bc.cms", "direct.cms"):
            verify = f"pqsign cms verify --trust bc.der --signature {signature} -"
            office.run(verify, MIXED_LINE_ENDS)
            office.refusal(verify, b"other", status=1)
