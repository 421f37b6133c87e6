"""The wall time of whole commands, beside OpenSSL's or the least that the job could take."""

from __future__ import annotations

import functools
import itertools
import os
import subprocess
import time
from collections.abc import Iterator

from bench.doors.row import Row, compare
from bench.service import servers
from bench.service.servers import Server

# Shell commands. $N is new each time that one runs.
SETUP = """
pqsign key create key; pqsign key public key >key.pub
pqsign key create both --algorithm MLDSA65-Ed25519-SHA512
pqsign key create kem --algorithm ML-KEM-768; pqsign encapsulate --key kem kem.ct
pqsign key create root; pqsign cert self-sign --key root --subject CN=Root -o root.pem
pqsign cert csr --key key --subject CN=Leaf -o leaf.csr
pqsign cert issue --key root --issuer root.pem --profile code-signing leaf.csr -o leaf.pem
pqsign jwks key >jwks.json; pqsign backup init recovery
openssl req -x509 -newkey ML-DSA-65 -noenc -keyout their.key -subj /CN=Theirs -out their.pem
openssl genpkey -algorithm ML-KEM-768 -out their.kem
openssl pkeyutl -encap -inkey their.kem -out their.ct -secret /dev/null
echo hello >small; head -c 1M /dev/urandom >medium; head -c 200M /dev/urandom >large
mkdir many; head -c 2M /dev/urandom | split -b 1K -a 3 - many/
seq -f '%.0f 2025-01-01' 50000 >revoked.txt
pqsign-load --operation keygen --count 10000
pqsign-load --batch 100 --count 1000; pqsign-load --count 10000
"""
_SIGN = "openssl pkeyutl -sign -inkey their.key -in {} -out their.sig"
_VERIFY = "openssl pkeyutl -verify -pubin -inkey key.pub -in {0} -sigfile {0}.sig"
_CMS_SIGN = "openssl cms -sign -binary -md sha512 -signer their.pem -inkey their.key -in {}"
_CMS_VERIFY = (
    "openssl cms -verify -binary -inform PEM -in {0}.cms -content {0} -CAfile root.pem"
    " -purpose codesign"
)
_COPY = "dd status=none bs=1M conv=fsync if=backup-0 of=copy"
_LOG = ".local/share/pqsign/audit"

# What is timed, our command, and the reference's.
COMMANDS = (
    ("start and exit", "pqsign --version", "openssl version"),
    ("health", "pqsign health", "openssl version"),
    ("key create", "pqsign key create new-$N", "openssl genpkey -algorithm ML-DSA-65 -out new"),
    ("key import", "pqsign key import old-$N their.key", "openssl pkey -in their.key -out new"),
    *(
        row
        for name, size in (("small", "6 bytes"), ("medium", "1 MiB"), ("large", "200 MiB"))
        for row in (
            (f"sign, {size}", f"pqsign sign --key key {name}", _SIGN.format(name)),
            (f"verify, {size}", f"pqsign verify --public-key key.pub {name}", _VERIFY.format(name)),
            (
                f"cms sign, {size}",
                f"pqsign cms sign --key key --cert leaf.pem {name}",
                _CMS_SIGN.format(name),
            ),
            (
                f"cms verify, {size}",
                f"pqsign cms verify --trust root.pem {name}",
                _CMS_VERIFY.format(name),
            ),
        )
    ),
    ("sign, composite, 200 MiB", "pqsign sign --key both large", "openssl dgst -sha512 large"),
    (
        "sign, 2,048 files",
        "pqsign sign --key key many/???",
        "cp many/??? -t $(mktemp -dp.); sync -f .",
    ),
    (
        "verify, 2,048 files",
        "pqsign verify --key key many/???",
        "openssl dgst -shake256 -xoflen 64 many/*",
    ),
    ("jws sign", "pqsign jws sign --key key small >token", _SIGN.format("small")),
    ("jws verify", "pqsign jws verify --jwks jwks.json token", _VERIFY.format("small")),
    (
        "decapsulate",
        "pqsign decapsulate --key kem kem.ct",
        "openssl pkeyutl -decap -inkey their.kem -in their.ct -secret /dev/null",
    ),
    (
        "cert issue",
        "pqsign cert issue --key root --issuer root.pem --profile code-signing leaf.csr",
        "openssl x509 -req -in leaf.csr -CA their.pem -CAkey their.key",
    ),
    (
        "cert crl, 50,000 entries",
        "pqsign cert crl --key root --issuer root.pem revoked.txt -o root.crl",
        "openssl crl -in root.crl -noout",
    ),
    (
        "cert verify, with that CRL",
        "pqsign cert verify --trust root.pem --crl root.crl leaf.pem",
        "openssl verify -crl_check -CAfile root.pem -CRLfile root.crl leaf.pem",
    ),
    ("key list, 10,000 keys", "pqsign key list", "openssl dgst -sha256 backup-0"),
    ("backup create, the same", "pqsign backup create backup-$N", _COPY),
    (
        "audit verify, 120,000 items",
        f"pqsign audit verify {_LOG}",
        f"openssl dgst -sha256 {_LOG}/*",
    ),
)

_runs = itertools.count(1)


def _seconds(daemon: Server, script: str) -> float:
    env = {**daemon.env, "N": str(next(_runs))}
    began = time.perf_counter()
    subprocess.run(
        ["sh", "-ec", script],
        env=env,
        cwd=daemon.home,
        check=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    return time.perf_counter() - began


def _restore_seconds(source: Server) -> float:
    shares = " ".join(f"{source.home}/recovery/share-{n}.txt" for n in (1, 2, 3))
    with servers.daemon("auto") as daemon:
        return _seconds(
            daemon, f"pqsign backup restore {source.home}/backup-0 --recovery-share {shares}"
        )


def rows(rounds: int) -> Iterator[Row]:
    with servers.daemon("auto") as daemon:
        timer = functools.partial(functools.partial, _seconds, daemon)
        _seconds(daemon, f"{SETUP}pqsign backup create backup-0")
        os.sync()
        for feature, ours, theirs in COMMANDS:
            _seconds(daemon, ours)  # The reference may read what it writes.
            reference = " ".join(theirs.split()[: 2 if theirs.startswith("openssl") else 1])
            yield compare(f"CLI: {feature}", timer(ours), reference, timer(theirs), rounds)
        restore = functools.partial(_restore_seconds, daemon)
        yield compare("CLI: backup restore, 10,000 keys", restore, "dd", timer(_COPY), rounds)
