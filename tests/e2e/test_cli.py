"""The `pqsign` command against the real daemon: keys, signatures and files."""

import base64
import os
import pty
import random
import resource
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from harness import MIB, Daemon

MESSAGE = b"\xef\xbb\xbfbytes are signed\r\n\x00 as they are\n\n"


def ok(daemon: Daemon, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    """Runs `pqsign`, expects success and silence on stderr, and returns stdout."""
    result = daemon.cli(*arguments, stdin=stdin)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


def refused(daemon: Daemon, *arguments: str | Path, status: int = 2) -> str:
    """Runs `pqsign`, expects `status` and nothing on stdout, and returns stderr."""
    result = daemon.cli(*arguments)
    assert (result.returncode, result.stdout) == (status, b""), result.stderr
    return result.stderr.decode(errors="replace")


@pytest.fixture
def signer(daemon: Daemon) -> Daemon:
    """A daemon with the key `k`, and `k.pem`, `file` and `file.sig` in its home."""
    ok(daemon, "key", "create", "k")
    (daemon.home / "k.pem").write_bytes(ok(daemon, "key", "public", "k"))
    (daemon.home / "file").write_bytes(MESSAGE)
    ok(daemon, "sign", "--key", "k", "file")
    return daemon


def test_keys_are_made_listed_and_shown(daemon: Daemon) -> None:
    assert ok(daemon, "key", "list") == b""
    ok(daemon, "key", "create", "team/b", "--algorithm", "ml-dsa-87", "--allow-deterministic")
    assert ok(daemon, "key", "create", "a") == b"Created key a: ML-DSA-65, version 1\n"
    assert ok(daemon, "key", "list").decode().splitlines() == [
        "a       ML-DSA-65, version 1",
        "team/b  ML-DSA-87, version 1, allows deterministic",
    ]
    pem = daemon.api.GetKey(name="a").key.public_key_pem
    assert ok(daemon, "key", "public", "a").decode() == pem
    assert "exists" in refused(daemon, "key", "create", "a")
    assert "ML-DSA-44" in refused(daemon, "key", "create", "c", "--algorithm", "RSA")
    assert "nobody" in refused(daemon, "key", "public", "nobody")
    assert "ASCII" in refused(daemon, "key", "create", os.fsdecode(b"\xff"))


def test_a_signature_is_over_the_exact_bytes(signer: Daemon) -> None:
    signature = (signer.home / "file.sig").read_bytes()
    assert signer.api.Verify(key="k", message=MESSAGE, signature=signature).valid
    assert ok(signer, "verify", "--key", "k", "file") == b"file: OK\n"
    signer.stop()
    assert ok(signer, "verify", "--public-key", "k.pem", "file") == b"file: OK\n"


def test_pipes_of_any_length(signer: Daemon) -> None:
    rng = random.Random(1)
    for size in (0, 1, 135, 136, 128 * 1024, 128 * 1024 + 1, rng.randrange(MIB)):
        message = rng.randbytes(size)
        context = "é" * rng.randrange(1, 128)
        signature = ok(signer, "sign", "--key", "k", "--context", context, "-", stdin=message)
        assert signer.api.Verify(
            key="k", message=message, context=context.encode(), signature=signature
        ).valid
        (signer.home / "s").write_bytes(signature)
        flags = ("--public-key", "k.pem", "--context", context, "--signature", "s")
        ok(signer, "verify", *flags, "-", stdin=message)


@pytest.mark.parametrize(
    "context",
    [
        "[[aabb]]",
        "[[ab]]",
        "[[]]",
        "[a,b]",
        "{}",
        '"a" ',
        "--",
        "A=b",
        "--a=",
        "--a=[b]",
        "=",
        "++",
    ],
)
def test_a_context_is_signed_as_typed(signer: Daemon, context: str) -> None:
    for flag in (["--context", context], [f"--context={context}"]):
        signature = ok(signer, "sign", "--key", "k", *flag, "-")
        assert signer.api.Verify(
            key="k", message=b"", context=context.encode(), signature=signature
        ).valid


def test_a_file_is_named_as_typed(signer: Daemon) -> None:
    ok(signer, "sign", "--key", "k", "-o[[aa]]", "file")
    assert (signer.home / "[[aa]]").exists()
    ok(signer, "jws", "sign", "--key", "k", "-o", "{}", "file")
    assert (signer.home / "{}").exists()
    (signer.home / "--a=[b]").write_bytes(MESSAGE)
    ok(signer, "verify", "--key", "k", "--signature", "file.sig", "--", "--a=[b]")


def test_numbers_are_decimal(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="k")
    for _ in range(9):
        daemon.api.RotateKey(name="k")
    assert b"Version 10 " in ok(daemon, "key", "disable", "k", "--key-version", "010")
    assert b"in 30 days" in ok(daemon, "tls", "init", "new", "--days", "030")


@pytest.mark.parametrize(
    "line",
    [
        "encapsulate --key kem new.ct --output=",
        "sign --key k file --key-version=",
        "sign --key k file --context -- --output=",
        "verify --key k file --signature=",
        "key create new --algorithm=",
        "key create new --verify-after-sign=",
        "key rotate k --from-version=",
    ],
)
def test_an_unset_variable_is_not_a_flag_left_out(signer: Daemon, line: str) -> None:
    signer.api.KeyGen(name="kem", algorithm="X-Wing")
    assert line.split()[-1].rstrip("=") in refused(signer, *line.split())


def test_a_large_file_takes_little_memory(signer: Daemon) -> None:
    with (signer.home / "large").open("wb") as file:
        file.truncate(200 * MIB)
    with subprocess.Popen(
        ["pqsign", "sign", "--key", "k", "-", "--output", signer.home / "large.sig"],
        env=signer.env,
        stdin=subprocess.PIPE,
    ) as process:
        subprocess.run(["cat", signer.home / "large"], stdout=process.stdin, check=True)
        status = Path(f"/proc/{process.pid}/status").read_text()
    assert process.returncode == 0
    assert int(status.split("VmHWM:")[1].split()[0]) * 1024 < 64 * MIB
    ok(signer, "verify", "--key", "k", "large")


@pytest.mark.parametrize("key", [("--key", "k"), ("--public-key", "k.pem")])
def test_what_does_not_verify_is_status_1(signer: Daemon, key: tuple[str, str]) -> None:
    def rejection(*arguments: str) -> str:
        return refused(signer, "verify", *key, *arguments, status=1)

    good = (signer.home / "file.sig").read_bytes()
    assert "does not verify" in rejection("file", "--context", "other")
    assert "does not verify" in rejection("k.pem", "--signature", "file.sig")
    assert "too large" in rejection("file", "--signature", "/dev/zero")
    for bad, cause in [
        (bytes([good[0] ^ 1]) + good[1:], "other contents"),
        (b"", "has 0 bytes"),
        (good + b"\n", "has 3310 bytes"),
        (base64.b64encode(good), "a raw ML-DSA-65 signature has 3309"),
    ]:
        (signer.home / "file.sig").write_bytes(bad)
        assert cause in rejection("file")


def test_deterministic_signing_needs_a_key_that_allows_it(signer: Daemon) -> None:
    ok(signer, "key", "create", "d", "--allow-deterministic")
    sign = ("sign", "file", "--output", "-", "--key")
    assert ok(signer, *sign, "d", "--deterministic") == ok(signer, *sign, "d", "--deterministic")
    assert ok(signer, *sign, "d") != ok(signer, *sign, "d")
    assert "deterministic" in refused(signer, *sign, "k", "--deterministic")


def test_errors_are_status_2_and_change_no_file(signer: Daemon) -> None:
    def files() -> dict[Path, bytes]:
        return {p: p.read_bytes() for p in signer.home.iterdir() if p.is_file() and p.name != "log"}

    (signer.home / "link").symlink_to("file")
    (signer.home / "twin").hardlink_to(signer.home / "file")
    before = files()
    for command, cause in [
        ("sign --key k missing", "missing: No such file"),
        ("sign --key k data", "data: Is a directory"),
        ("sign --key nobody file", "nobody"),
        ("sign --key k --key-version 2 file", "version"),
        ("sign --key k file --context " + "c" * 256, "255"),
        ("sign --key k file --output ./file", "would overwrite"),
        ("sign --key k file --output link", "would overwrite"),
        ("sign --key k file --output twin", "would overwrite"),
        ("sign --key k file --output data", "Is a directory"),
        ("sign --key k file --output no/where", "no/where: No such file"),
        ("sign --key k file --output /dev/full", "No space left"),
        ("sign --key k file k.pem --output s", "several files"),
        ("sign file", "--key"),
        ("verify file", "--public-key"),
        ("verify --key k --version 1 k.pem", "--version"),
        ("verify --key k --version k.pem", "--version"),
        ("verify --key k --public-key k.pem file", "--public-key"),
        ("verify --key k k.pem", "k.pem.sig: No such file"),
        ("verify --key k missing --signature k.pem", "missing: No such file"),
        ("verify --key k -", "standard input"),
        ("verify --public-key file file", "neither PEM"),
        ("verify --public-key /dev/zero file", "too large"),
        ("key import n /dev/zero", "too large"),
        ("health --timeout nan", "must be a number"),
        ("health --address /a.sock", "unix:PATH"),
        ("frobnicate", "frobnicate"),
        ("key", "import"),
        ("", "verify"),
    ]:
        assert cause in refused(signer, *command.split()), command
    assert files() == before


def test_a_write_that_fails_halfway_keeps_the_old_signature(signer: Daemon) -> None:
    before = sorted(signer.home.iterdir()), (signer.home / "file.sig").read_bytes()
    result = subprocess.run(
        ["pqsign", "sign", "--key", "k", signer.home / "file"],
        env=signer.env,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        restore_signals=False,  # SIGXFSZ stays ignored, so the write fails as on a full disk.
        capture_output=True,
        check=False,
    )
    assert result.returncode == 2
    assert b"file.sig" in result.stderr
    assert (sorted(signer.home.iterdir()), (signer.home / "file.sig").read_bytes()) == before


def test_a_link_to_the_signature_stays_a_link(signer: Daemon) -> None:
    (signer.home / "link").symlink_to("file.sig")
    ok(signer, "sign", "--key", "k", "k.pem", "--output", "link")
    assert (signer.home / "link").is_symlink()
    ok(signer, "verify", "--key", "k", "k.pem", "--signature", "file.sig")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("pqsign sign --key k - --output file < file", b"would overwrite"),
        ("pqsign sign --key k file --output - >> file", b"would overwrite"),
        ("pqsign key public k > /dev/full", b"cannot write"),
        ("pqsign sign --key k - < file > $TERMINAL", b"binary"),
    ],
)
def test_redirections(signer: Daemon, script: str, cause: bytes) -> None:
    ends = pty.openpty()
    env = signer.env | {"TERMINAL": os.ttyname(ends[1])}
    result = subprocess.run(
        ["sh", "-c", script], env=env, cwd=signer.home, capture_output=True, check=False
    )
    for end in ends:
        os.close(end)
    assert result.returncode == 2
    assert cause in result.stderr
    assert (signer.home / "file").read_bytes() == MESSAGE


def test_names_cannot_drive_the_terminal(signer: Daemon) -> None:
    name, shown = "é\x1b[2J\n\x9b", "é\\x1b[2J\\x0a\\u009b"
    assert shown in refused(signer, "sign", "--key", "k", name)
    assert shown in refused(signer, name)
    (signer.home / name).write_bytes(MESSAGE)
    verdict = ok(signer, "verify", "--key", "k", name, "--signature", "file.sig")
    assert verdict.decode() == f"{shown}: OK\n"


def test_finding_the_daemon(new_daemon: Callable[..., Daemon]) -> None:
    running, away = new_daemon().start(), new_daemon()
    assert ok(running, "health") == b"SERVING\n"
    assert f"cannot reach the daemon at {away.address}" in refused(away, "health")
    assert "is pqsignd running" in refused(away, "key", "list")
    ok(away, "--address", running.address, "health")
    ok(away, "key", "list", "--address", f"unix://{running.socket}")
    away.env["PQSIGN_ADDRESS"] = running.address
    ok(away, "health")
    assert "cannot reach" in refused(away, "health", "--address", away.address)
    away.env["PQSIGN_TIMEOUT"] = "-1"
    assert "--timeout" in refused(away, "health")


def test_help_and_version_need_no_daemon(new_daemon: Callable[..., Daemon]) -> None:
    away = new_daemon()
    assert ok(away, "--version").startswith(b"pqsign 0.")
    assert b"--public-key" in ok(away, "verify", "--help")
