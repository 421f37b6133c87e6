"""Every algorithm through the `pqsign` command, and key files from elsewhere."""

import json
import subprocess
from pathlib import Path

import pytest

import vectors
from harness import MIB, Daemon, NewDaemon
from test_cli import ok, refused

MESSAGE = bytes(range(256)) * (MIB // 256) + b"more than one piece"


def table(daemon: Daemon) -> dict[str, list[str]]:
    rows = [line.split() for line in ok(daemon, "algorithms").decode().splitlines()[1:]]
    return {name: rest for name, *rest in rows}


def write(daemon: Daemon, name: str, contents: bytes) -> str:
    (daemon.home / name).write_bytes(contents)
    return name


def public_key_flags(daemon: Daemon, name: str, abilities: list[str]) -> list[str]:
    if "pem" in abilities:
        return ["--public-key", write(daemon, "public", ok(daemon, "key", "public", name))]
    assert "use --raw" in refused(daemon, "key", "public", name)
    file = write(daemon, "public", ok(daemon, "key", "public", name, "--raw"))
    return ["--public-key", file, "--raw", "--algorithm", name]


def test_the_listing(daemon: Daemon) -> None:
    rows = {name: " ".join(cells) for name, cells in table(daemon).items()}
    assert len(rows) == 37
    assert (
        rows["ML-DSA-65"] == "production 1952 4032 3309 sign context mu prehash deterministic pem"
    )
    assert rows["MLDSA44-ECDSA-P256-SHA256"] == (
        "production 1377 83 <=2492 sign context prehash:SHA2-256 pem"
    )
    assert rows["Kyber512"] == "legacy 800 1632 768 kem"
    assert rows["DilithiumG-weak"].startswith("experimental")
    assert rows["DilithiumG-weak"].endswith("(not constant-time) (not allowed)")


def test_each_scheme_signs_a_file(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start("--allow-experimental")
    write(daemon, "file", MESSAGE)
    write(daemon, "other", MESSAGE[1:])
    for name, row in table(daemon).items():
        if "sign" not in row:
            continue
        created = ok(daemon, "key", "create", name, "--algorithm", name)
        assert (b"EXPERIMENTAL" in created) == ("experimental" in row)
        context = ["--context", "c"] if "context" in row else []
        if not context:
            assert "no context" in refused(daemon, "sign", "--key", name, "file", "--context", "c")
        ok(daemon, "sign", "--key", name, "file", *context)
        signature = (daemon.home / "file.sig").read_bytes()
        whole = {"message": MESSAGE, "context": b"c" if context else b"", "signature": signature}
        assert daemon.api.Verify(key=name, **whole).valid, name

        offline = public_key_flags(daemon, name, row)
        if "experimental" in row:
            assert "--allow-experimental" in refused(daemon, "verify", *offline, "file")
            offline.append("--allow-experimental")
        for signer in (["--key", name], offline):
            ok(daemon, "verify", *signer, "file", *context)
        refused(daemon, "verify", *offline, "other", "--signature", "file.sig", *context, status=1)
    assert ok(daemon, "key", "list").count(b"EXPERIMENTAL") == 11


def test_each_kem_carries_a_secret(daemon: Daemon) -> None:
    for name, row in table(daemon).items():
        if "kem" not in row:
            continue
        ok(daemon, "key", "create", name, "--algorithm", name)
        for i, recipient in enumerate((["--key", name], public_key_flags(daemon, name, row))):
            secret = ok(daemon, "encapsulate", *recipient, f"{name}.{i}")
            assert len(bytes.fromhex(secret.decode())) == 32
            assert ok(daemon, "decapsulate", "--key", name, f"{name}.{i}") == secret
        assert "does not sign" in refused(daemon, "sign", "--key", name, "public")


def test_secrets_and_ciphertexts_are_never_overwritten(daemon: Daemon) -> None:
    ok(daemon, "key", "create", "k", "--algorithm", "X-Wing")
    assert ok(daemon, "encapsulate", "--key", "k", "ct", "--output", "secret") == b""
    secret = daemon.home / "secret"
    assert secret.stat().st_mode & 0o777 == 0o600
    assert "ct: File exists" in refused(daemon, "encapsulate", "--key", "k", "ct")
    assert "exists" in refused(daemon, "encapsulate", "--key", "k", "new", "--output", "secret")
    assert "one place" in refused(daemon, "encapsulate", "--key", "k", "-")
    assert not (daemon.home / "new").exists()
    assert ok(daemon, "decapsulate", "--key", "k", "ct", "-o", "-") == secret.read_bytes()
    assert "1120" in refused(daemon, "decapsulate", "--key", "k", "secret")


@pytest.mark.parametrize("form", ["seed-only", "priv-only", "seed-priv"])
def test_ml_kem_agrees_with_openssl(daemon: Daemon, form: str) -> None:
    def openssl(command: str) -> bytes:
        return subprocess.check_output(["openssl", *command.split()], cwd=daemon.home)

    openssl(f"genpkey -algorithm ML-KEM-768 -provparam ml-kem.output_formats={form} -out k.pem")
    ok(daemon, "key", "import", "k", "k.pem")
    assert ok(daemon, "key", "public", "k") == openssl("pkey -in k.pem -pubout")
    openssl("pkeyutl -encap -inkey k.pem -out theirs -secret secret")
    secret = ok(daemon, "decapsulate", "--key", "k", "theirs", "-o", "-")
    assert secret == (daemon.home / "secret").read_bytes()
    secret = ok(daemon, "encapsulate", "--key", "k", "ours", "-o", "-")
    assert secret == openssl("pkeyutl -decap -inkey k.pem -in ours")


def test_a_raw_key_needs_its_algorithm(daemon: Daemon) -> None:
    command = ["key", "import", "k", write(daemon, "seed", bytes(32))]
    assert "--raw needs --algorithm" in refused(daemon, *command, "--raw")
    assert "2400" in refused(daemon, *command, "--raw", "--algorithm", "ML-KEM-768")
    assert b"Dilithium3-AES" in ok(daemon, *command, "--algorithm", "dilithium3-aes")
    ok(daemon, "key", "create", "other")
    pem = write(daemon, "pem", ok(daemon, "key", "public", "other"))
    assert "is for ML-DSA-65, not ML-DSA-44" in refused(
        daemon, "verify", "--public-key", pem, "--algorithm", "ML-DSA-44", "seed"
    )


@vectors.needs_vectors
def test_round_3_keys_import(daemon: Daemon) -> None:
    legacy = {name: row for name, row in table(daemon).items() if "legacy" in row}
    assert len(legacy) == 12
    for name, row in legacy.items():
        case = vectors.round3(f"PQC{'kem' if 'kem' in row else 'sign'}KAT_{name}")
        command = ["key", "import", name, write(daemon, "sk", case["sk"]), "--raw", "--algorithm"]
        suffix = "-90s" if "kem" in row else "-AES"
        sibling = name.removesuffix(suffix) if name.endswith(suffix) else name + suffix
        assert "private key" in refused(daemon, *command, sibling)
        ok(daemon, *command, name, *([] if "kem" in row else ["--allow-deterministic"]))
        assert ok(daemon, "key", "public", name, "--raw") == case["pk"]
        if "kem" in row:
            secret = ok(daemon, "decapsulate", "--key", name, "-", "-o", "-", stdin=case["ct"])
            assert secret == case["ss"]
        else:
            signature = ok(daemon, "sign", "--key", name, "--deterministic", "-", stdin=case["msg"])
            assert signature + case["msg"] == case["sm"]


@vectors.needs_vectors
def test_x_wing_keys_import(daemon: Daemon) -> None:
    case = json.loads(Path(vectors.FOLDER, "xwing/test-vectors.json").read_text())[0]
    pkcs8 = bytes.fromhex("3034020100300d060b2b0601040183e62d81c87a0420" + case["sk"])
    ok(daemon, "key", "import", "k", "-", stdin=pkcs8)
    assert ok(daemon, "key", "public", "k", "--raw").hex() == case["pk"]
    secret = ok(daemon, "decapsulate", "--key", "k", "-", stdin=bytes.fromhex(case["ct"]))
    assert secret.decode().strip() == case["ss"]


@vectors.needs_vectors
def test_composite_keys_and_certificates_load_or_are_refused(daemon: Daemon) -> None:
    offered = table(daemon)
    for name, case in vectors.composites().items():
        for field, contents in case.items():
            write(daemon, field, contents)
        if name not in offered:
            assert "OID 1.3.6.1.5.5.7.6." in refused(daemon, "key", "import", name, "sk_pkcs8")
            continue
        ok(daemon, "key", "import", name, "sk_pkcs8")
        ok(daemon, "key", "import", "raw/" + name, "sk", "--raw", "--algorithm", name)
        for key in (name, "raw/" + name):
            assert ok(daemon, "key", "public", key, "--raw") == case["pk"]
        ok(daemon, "verify", "--key", name, "m", "--signature", "s")
        context = ["--context", case["ctx"].decode()]
        ok(daemon, "verify", "--public-key", "x5c", "m", "--signature", "sWithContext", *context)
        ok(daemon, "sign", "--key", name, "m")
        ok(daemon, "verify", "--public-key", "x5c", "m")
