"""Under a cap on memory, a file past its limit is refused, and the worst within it is cheap."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator

import pytest

from custody import ok
from guarded import rule
from harness import MIB, Daemon
from issuer import base64url
from usage import run_capped

CAP = 128 * MIB
ENDLESS = "/dev/zero"
CA = "--key a --issuer a.pem"


@pytest.fixture(scope="module")
def home() -> Iterator[Daemon]:
    """A daemon with the key "a", and a good file of each kind."""
    with contextlib.closing(Daemon()) as daemon:
        daemon.start_with_tls().api.KeyGen(name="a")
        (daemon.home / "m").write_bytes(b"m")
        for line in (
            "cert self-sign --key a --subject CN=A -o a.pem",
            "sign --key a m",
            "cms sign --key a --cert a.pem m",
        ):
            ok(daemon, *line.split())
        (daemon.home / "jwks").write_text(ok(daemon, "jwks", "a"))
        (daemon.home / "jws").write_text(ok(daemon, "jws", "sign", "--key", "a", "m"))
        yield daemon


def assert_refused(daemon: Daemon, line: str, cause: str, cap: int = CAP) -> None:
    run = run_capped(daemon, line, cap)
    print(f"{run.cpu_seconds:.2f} s: {run.said[:200]}")
    assert run.status in (1, 2), run
    assert cause in run.said
    assert len(run.said) < 4096
    assert run.cpu_seconds < 3


@pytest.mark.parametrize(
    ("line", "mebibytes"),
    [
        ("pqsign key import b {}", 1),
        ("pqsign verify --public-key {} m", 1),
        ("pqsign decapsulate --key a {}", 1),
        ("pqsign policy check {}", 1),
        ("pqsign health --address 127.0.0.1:PORT --token-file {}", 1),
        ("pqsign health --address 127.0.0.1:PORT --tls-ca {}", 1),
        ("pqsign seal change --seal-key-file {} --to-key-file new", 1),
        ("pqsign seal change --to-passphrase-file {}", 1),
        ("pqsign backup restore m --recovery-share {}", 1),
        ("pqsign audit who {} data/pqsign/audit", 1),
        (f"pqsign cert issue {CA} --profile client {{}}", 1),
        ("pqsign cert verify --trust {} a.pem", 1),
        ("pqsign cms verify --trust a.pem --signature {} m", 1),
        ("pqsign jws verify --jwks {} jws", 4),
        ("pqsign jws sign --key a {}", 16),
        ("pqsign jws verify --jwks jwks {}", 24),
        (f"pqsign cert crl {CA} {{}}", 128),
        ("pqsign cert verify --trust a.pem --crl {} a.pem", 256),
        ("pqsignd --config {}", 1),
    ],
)
def test_an_endless_file(home: Daemon, line: str, mebibytes: int) -> None:
    line = line.format(ENDLESS).replace("127.0.0.1:PORT", home.tls_address)
    # A buffer that doubles holds the old and the new at once.
    assert_refused(home, line, f" {mebibytes} MiB", CAP + 3 * mebibytes * MIB)


def test_an_endless_signature(home: Daemon) -> None:
    assert_refused(home, f"pqsign verify --key a --signature {ENDLESS} m", "verify")


def test_an_endless_audit_record(home: Daemon) -> None:
    copy = shutil.copytree(home.audit_dir, home.home / "copy")
    os.truncate(next(copy.iterdir()), 1 << 36)
    assert_refused(home, "pqsign audit verify copy", "record")


def policy(*rules: object) -> str:
    return json.dumps({"rules": rules})


def repeated_by_aliases() -> str:
    """Within each limit on a list or a value, but 5 GB once its aliases are followed."""
    values = f"&values [&value {'v' * 512}{', *value' * 99}]"
    claims = ", ".join([f"sub: {values}", *(f"c{i}: *values" for i in range(99))])
    token = f"&token {{issuer: 'https://127.0.0.1', audience: a, claims: {{{claims}}}}}"
    return "rules:\n" + "".join(
        f"- {{name: r{i}, keys: k, allow: sign, token: {'*token' if i else token}}}\n"
        for i in range(1000)
    )


def issuer_rule(number: int) -> object:
    token = {"issuer": f"https://127.0.0.1/{number}", "audience": "a", "claims": {"sub": "s"}}
    return rule(f"r{number}", "k", "sign", token=token)


POLICIES = {
    "rules": (policy(*(rule(f"r{i}", "k", "sign") for i in range(1001))), "1000"),
    "issuers": (policy(*map(issuer_rule, range(33))), "32"),
    "values": (policy(rule("r", "k", *["sign"] * 101)), "100"),
    "bytes": (policy(rule("r", "k" * 513, "sign")), "512"),
    "aliases": (repeated_by_aliases(), "aliases"),
    "an alias in itself": ("rules: &all [*all, *all]", "nested too deeply"),
}


@pytest.mark.parametrize("excess", POLICIES)
def test_a_policy(home: Daemon, excess: str) -> None:
    text, cause = POLICIES[excess]
    (home.home / "policy").write_text(text)
    assert_refused(home, "pqsign policy check policy", cause)


@pytest.mark.long
@pytest.mark.parametrize("unit", ["a,", "["])
def test_a_policy_of_the_most_tokens(home: Daemon, unit: str) -> None:
    """yaml-cpp takes about 250 bytes for each of its bytes."""
    (home.home / "policy").write_text(f"rules: [{unit * ((MIB - 16) // len(unit))}]")
    assert_refused(home, "pqsign policy check policy", "line 1", 3 * CAP)


@pytest.mark.parametrize("first", ["[],", pytest.param("10,", marks=pytest.mark.long)])
def test_json_of_many_small_values(home: Daemon, first: str) -> None:
    def crowded(size: int) -> str:
        return '{"keys":[' + first * (size // 6 - 4) + "{}," * (size // 6) + "{}]}"

    (home.home / "crowded").write_text(crowded(4 * MIB))
    assert_refused(home, "pqsign jws verify --jwks crowded jws", "key set", 2 * CAP)
    (home.home / "crowded").write_text(base64url(crowded(190_000).encode()) + ".AA.AA")
    assert_refused(home, "pqsign jws verify --jwks jwks crowded", "no key")


def test_the_claims_of_a_jwt(home: Daemon) -> None:
    def write_token(size: int) -> None:
        claims = ('{"a":[' + "{}," * (size // 3 - 4) + "{}]}").ljust(size)
        (home.home / "claims").write_text(claims)
        parts = ('{"alg":"ML-DSA-65","typ":"JWT"}', claims)
        signed = ".".join(base64url(part.encode()) for part in parts)
        signature = home.api.Sign(key="a", message=signed.encode()).signature
        (home.home / "jwt").write_text(f"{signed}.{base64url(signature)}")

    verify = "pqsign jws verify --jwks jwks jwt -o payload"
    write_token(MIB)
    assert run_capped(home, verify, CAP).status == 0
    write_token(MIB + 1)
    assert_refused(home, verify, "over 1 MiB")
    assert_refused(home, "pqsign jws sign --key a --type JWT claims", "over 1 MiB")
