"""Keys and signatures pass between `pqsign` and OpenSSL, in both directions."""

import subprocess

import pytest

from harness import Daemon
from test_cli import MESSAGE, ok, refused

ALGORITHMS = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]


def openssl(daemon: Daemon, command: str) -> bytes:
    return subprocess.check_output(["openssl", *command.split()], cwd=daemon.home)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_form_of_private_key_imports(daemon: Daemon, algorithm: str) -> None:
    (daemon.home / "file").write_bytes(MESSAGE)
    openssl(daemon, f"genpkey -algorithm {algorithm} -out key.pem")
    public_key = openssl(daemon, "pkey -in key.pem -pubout")
    signature = openssl(daemon, "pkeyutl -sign -inkey key.pem -in file -pkeyopt deterministic:1")
    files = {
        f"{form}.{encoding}": openssl(
            daemon,
            f"pkcs8 -topk8 -nocrypt -in key.pem -outform {encoding} "
            f"-provparam ml-dsa.output_formats={form}",
        )
        for form in ("seed-only", "priv-only", "seed-priv", "bare-seed")
        for encoding in ("pem", "der")
    }
    assert len(set(files.values())) == 8
    for name, contents in files.items():
        ok(daemon, "key", "import", name, "-", "--allow-deterministic", stdin=contents)
        assert ok(daemon, "key", "public", name) == public_key
        assert ok(daemon, "sign", "--key", name, "--deterministic", "file", "-o", "-") == signature


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_openssl_verifies_our_signatures(daemon: Daemon, algorithm: str) -> None:
    ok(daemon, "key", "create", "k", "--algorithm", algorithm)
    (daemon.home / "k.pem").write_bytes(ok(daemon, "key", "public", "k"))
    (daemon.home / "file").write_bytes(MESSAGE)
    verify = "pkeyutl -verify -pubin -inkey k.pem -in file -sigfile file.sig"
    ok(daemon, "sign", "--key", "k", "file")
    assert b"Verified Successfully" in openssl(daemon, verify)
    ok(daemon, "sign", "--key", "k", "file", "--context", "ci")
    assert b"Verified Successfully" in openssl(daemon, f"{verify} -pkeyopt context-string:ci")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_we_verify_openssl_signatures(daemon: Daemon, algorithm: str) -> None:
    (daemon.home / "file").write_bytes(MESSAGE)
    openssl(daemon, f"genpkey -algorithm {algorithm} -out key.pem")
    openssl(
        daemon, "pkeyutl -sign -inkey key.pem -in file -out file.sig -pkeyopt context-string:ci"
    )
    for make in ("pkey -in key.pem -pubout", "req -x509 -key key.pem -subj /CN=x"):
        for form in ("-outform pem -text", "-outform der"):
            public_key = openssl(daemon, f"{make} {form}")
            ok(daemon, "verify", "--public-key", "-", "--context", "ci", "file", stdin=public_key)
    ok(daemon, "key", "import", "k", "key.pem")
    ok(daemon, "verify", "--key", "k", "--context", "ci", "file")


def test_other_files_are_refused_with_the_cause(daemon: Daemon) -> None:
    openssl(daemon, "genpkey -algorithm ML-DSA-44 -out key.pem")
    openssl(daemon, "req -x509 -key key.pem -subj /CN=x -out cert.pem")
    openssl(daemon, "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out ec.pem")
    for command, cause in [
        ("pkcs8 -topk8 -in key.pem -passout pass:x", "encrypted"),
        ("pkcs8 -topk8 -in key.pem -passout pass:x -outform der", "encrypted"),
        ("pkcs12 -export -inkey key.pem -in cert.pem -passout pass:x", "PKCS#12"),
        ("pkey -in key.pem -pubout", '"PUBLIC KEY", not a "PRIVATE KEY"'),
        ("x509 -in cert.pem -outform der", '"CERTIFICATE", not a "PRIVATE KEY"'),
        ("pkey -in ec.pem", "ecPublicKey"),
        ("pkey -in ec.pem -traditional", '"EC PRIVATE KEY"'),
        ("pkey -in ec.pem -traditional -aes128 -passout pass:x", "encrypted"),
        ("genpkey -algorithm ED25519", "ED25519"),
        ("genpkey -algorithm SLH-DSA-SHA2-128s", "2.16.840.1.101.3.4.3.20"),
        ("pkey -in key.pem -provparam ml-dsa.output_formats=oqskeypair", "2560"),
    ]:
        (daemon.home / "bad").write_bytes(openssl(daemon, command))
        assert cause in refused(daemon, "key", "import", "k", "bad"), command

    damaged = bytearray(openssl(daemon, "pkey -in key.pem -outform der"))
    damaged[-1] ^= 1
    (daemon.home / "bad").write_bytes(damaged)
    assert "does not follow from the seed" in refused(daemon, "key", "import", "k", "bad")
    assert '"PRIVATE KEY"' in refused(daemon, "verify", "--public-key", "key.pem", "bad")
    assert ok(daemon, "key", "list") == b""
