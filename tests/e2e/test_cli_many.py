"""`pqsign sign` and `verify` over many files."""

import json
import os
import pty
import random
import signal
import subprocess

import pytest

import oracle
from harness import MIB, wait_until
from test_cli import ok, refused


@pytest.fixture
def signer(daemon):
    daemon.api.KeyGen(name="k")
    (daemon.home / "k.pem").write_bytes(ok(daemon, "key", "public", "k"))
    (daemon.home / "d").mkdir()
    return daemon


def fill(daemon, count):
    names = [f"d/{number:05}" for number in range(count)]
    for name in names:
        (daemon.home / name).write_text(name)
    return names


def report(daemon, *arguments, status=0):
    result = daemon.cli(*arguments, "--json")
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout)


def begin(daemon, *arguments, **streams):
    return subprocess.Popen(["pqsign", *arguments], env=daemon.env, cwd=daemon.home, **streams)


def calls(daemon, method):
    return daemon.metric("pqsign_requests_total", method=method)


def test_small_files_go_in_batches(signer):
    names = fill(signer, 1300)
    assert ok(signer, "sign", "--key", "k", *names) == b""
    assert (calls(signer, "Sign"), calls(signer, "BatchSign")) == (0, 11)
    assert len(list((signer.home / "d").iterdir())) == 2600
    for key in (("--key", "k"), ("--public-key", "k.pem")):
        assert ok(signer, "verify", *key, *names).decode() == "".join(f"{n}: OK\n" for n in names)
    assert (calls(signer, "Verify"), calls(signer, "BatchVerify")) == (0, 11)


@pytest.mark.parametrize(
    "settings", [{}, {"context": b"c"}, {"algorithm": "MLDSA44-ECDSA-P256-SHA256"}], ids=str
)
def test_each_file_gets_its_own_signature(signer, settings):
    signer.api.KeyGen(name="a", **settings)
    rng = random.Random(1)
    sizes = [0, 256 << 10, (256 << 10) + 1, 3 * MIB, *(rng.randrange(40_000) for _ in range(200))]
    rng.shuffle(sizes)
    files = {f"d/{number}": rng.randbytes(size) for number, size in enumerate(sizes)}
    for name, contents in files.items():
        (signer.home / name).write_bytes(contents)
    rows = report(signer, "sign", "--key", "a", "--jobs", "3", *files)
    usual = {"status": "signed", "algorithm": settings.get("algorithm", "ML-DSA-65"), "version": 1}
    assert rows == [{"file": name, "signature": f"{name}.sig"} | usual for name in files]
    for name, contents in files.items():
        signature = (signer.home / f"{name}.sig").read_bytes()
        context = settings.get("context", b"")
        assert signer.api.Verify(
            key="a", message=contents, context=context, signature=signature
        ).valid
    assert calls(signer, "SignChunked") == (2 if "context" in settings else 0)
    assert {row["status"] for row in report(signer, "verify", "--key", "a", *files)} == {"valid"}


def test_one_bad_file_stops_no_other(signer):
    good, changed, unsigned = fill(signer, 3)
    rows = report(signer, "sign", "--key", "k", good, "missing", "d", changed, status=2)
    assert [row["status"] for row in rows] == ["signed", "error", "error", "signed"]
    assert rows[1]["cause"] == "missing: No such file or directory"
    (signer.home / changed).write_text("changed")
    for key in (("--key", "k"), ("--public-key", "k.pem")):
        rows = report(signer, "verify", *key, changed, good, status=1)
        assert [row["status"] for row in rows] == ["invalid", "valid"]
        result = signer.cli("verify", *key, unsigned, changed, good)
        assert (result.returncode, result.stdout.decode()) == (2, f"{good}: OK\n")
        assert f"{changed}: the signature does not verify" in result.stderr.decode()
        assert result.stderr.endswith(b"1 of 3 files were not checked\n")


def test_a_pattern_means_the_same_after_signing(signer):
    (name,) = fill(signer, 1)
    for _ in range(2):
        ok(signer, "sign", "--key", "k", *(signer.home / "d").iterdir())
    assert sorted(os.listdir(signer.home / "d")) == ["00000", "00000.sig"]
    assert ok(signer, "verify", "--key", "k", f"{name}.sig", name).decode() == f"{name}: OK\n"
    (signer.home / f"{name}.sig.sig").write_text("slipped in")
    rows = report(signer, "verify", "--key", "k", name, f"{name}.sig", f"{name}.sig.sig", status=2)
    assert [row["status"] for row in rows] == ["valid", "error"]


def test_no_signature_lands_on_another_input(signer):
    first, second = fill(signer, 2)
    (signer.home / f"{first}.sig").symlink_to(signer.home / second)
    assert "would overwrite" in refused(signer, "sign", "--key", "k", first, second)
    assert (signer.home / second).read_text() == second
    for arguments in ([first, "-"], [first, second, "--output", "s"]):
        assert "several files" in refused(signer, "sign", "--key", "k", *arguments)
    assert "--output" in refused(signer, "sign", "--key", "k", "--json", "-")


def test_a_derived_name_is_only_a_regular_file(signer):
    *others, good = fill(signer, 5)
    (signer.home / "precious").write_text("precious")
    for name, target in zip(others, ["../precious", "00004.sig", "/dev/null"], strict=False):
        (signer.home / f"{name}.sig").symlink_to(target)
    os.mkfifo(signer.home / f"{others[3]}.sig")
    rows = report(signer, "sign", "--key", "k", good, *others, status=2)
    assert ["it is a link" in row.get("cause", "") for row in rows] == [False] + [True] * 4
    assert (signer.home / "precious").read_text() == "precious"
    ok(signer, "verify", "--key", "k", good)


def test_a_link_that_appears_in_mid_run_is_not_followed(signer):
    (signer.home / "precious").write_text("precious")
    os.mkfifo(signer.home / "a")
    with begin(signer, "sign", "--key", "k", "a") as process, (signer.home / "a").open("wb"):
        (signer.home / "a.sig").symlink_to("precious")
    assert (process.returncode, (signer.home / "precious").read_bytes()) == (0, b"precious")


@pytest.mark.parametrize("listed", [False, True])
def test_a_file_that_is_no_signature_is_kept(signer, listed):
    name, other = fill(signer, 2)
    signature = signer.home / f"{name}.sig"
    command = "sign", "--key", "k", name, other, *[f"{name}.sig"] * listed
    for size in (119, 566, 833, 5000):
        signature.write_bytes(bytes(size))
        rows = report(signer, *command, status=2)
        assert [row["status"] for row in rows] == ["error", "signed"]
        assert "it was kept" in rows[0]["cause"]
        assert signature.read_bytes() == bytes(size)
    ok(signer, "sign", "--key", "k", name, "--output", signature)
    signature.write_bytes(b"")
    ok(signer, *command)
    ok(signer, "verify", "--key", "k", name)


def test_a_signature_of_any_algorithm_is_replaced(new_daemon):
    daemon = new_daemon().start("--allow-experimental")
    (daemon.home / "file").write_text("file")
    lines = ok(daemon, "algorithms").decode().splitlines()
    algorithms = [line.split()[0] for line in lines if "sign" in line.replace(",", " ").split()]
    assert len(algorithms) > 10
    for algorithm in [*algorithms, algorithms[0]]:
        name = f"k{len(daemon.api.ListKeys().keys)}"
        daemon.api.KeyGen(name=name, algorithm=algorithm)
        ok(daemon, "sign", "--key", name, "file")


def test_no_listed_file_goes_unchecked(signer):
    (name,) = fill(signer, 1)
    ok(signer, "sign", "--key", "k", name)
    for rest in (["++"], ["--context", "--", "++"], ["--", "-h"], ["-h"], ["--help"]):
        assert signer.cli("verify", "--public-key", "k.pem", name, *rest).returncode == 2, rest
    assert "++" in refused(signer, "health", "++")
    ok(signer, "sign", "--key", "k", "--context", "++", name)
    ok(signer, "verify", "--key", "k", "--context=++", name)


def test_a_name_is_taken_as_typed(signer):
    names = ["{}", "[a,b]", "[]", "[[aa]]", "%%", "health", "a b", 'q"\n\x9b', "++", "-x"]
    for name in names:
        (signer.home / name).write_text(name)
    for given in ([names[0]], names[:-1], ["--", *names], [names[0], "--", *names[1:]]):
        result = signer.cli("sign", "--key", "k", "--json", *given)
        assert [row["file"] for row in json.loads(result.stdout)] == [n for n in given if n != "--"]
    latin = os.fsdecode(b"\xe9")
    (signer.home / latin).write_text("")
    assert report(signer, "sign", "--key", "k", latin)[0]["file"] == "\ufffd"


def test_a_rotation_in_mid_run_changes_nothing(signer):
    before, after = fill(signer, 2)
    os.mkfifo(signer.home / "pipe")
    command = "sign", "--key", "k", "--json", "--jobs", "1", before, "pipe", after
    with begin(signer, *command, stdout=subprocess.PIPE) as process:
        with (signer.home / "pipe").open("wb", buffering=0) as pipe:
            pipe.write(b"one")
            signer.api.RotateKey(name="k")
            pipe.write(b"two")
        assert [row["version"] for row in json.load(process.stdout)] == [1, 1, 1]
    pem = (signer.home / "k.pem").read_text()
    assert oracle.verifies(pem, b"onetwo", (signer.home / "pipe.sig").read_bytes())
    ok(signer, "sign", "--key", "k", before)
    assert [row["version"] for row in report(signer, "verify", "--key", "k", before, after)] == [
        2,
        1,
    ]


def test_a_refusal_ends_the_run(signer):
    names = fill(signer, 1000)
    signer.api.DisableKey(name="k")
    said = refused(signer, "sign", "--key", "k", "--jobs", "1", *names).splitlines()
    assert "disabled" in said[0]
    assert said[1:] == ["pqsign: 1000 of 1000 files were not signed"]
    assert calls(signer, "BatchSign") == 1


def test_files_are_read_in_parallel_and_a_terminal_shows_progress(signer):
    for name in "ab":
        os.mkfifo(signer.home / name)
    screen, terminal = pty.openpty()
    with begin(signer, "sign", "--key", "k", "--jobs", "2", "a", "b", stderr=terminal) as process:
        try:
            (signer.home / "b").write_bytes(bytes(3 * MIB))  # While nobody has opened `a`.
            shown = b""
            while b"0 of 2 files, 3 MiB" not in shown:
                shown += os.read(screen, 1000)
            (signer.home / "a").write_bytes(b"")
            assert process.wait() == 0
        finally:
            process.kill()
    os.close(terminal)
    assert os.read(screen, 10_000).endswith(b"\r\x1b[K")
    os.close(screen)


@pytest.mark.parametrize("sig", [signal.SIGINT, signal.SIGKILL], ids=str)
def test_an_interrupted_run_leaves_only_whole_signatures(signer, sig):
    names, folder = fill(signer, 1000), signer.home / "d"
    os.mkfifo(signer.home / "endless")
    with begin(
        signer,
        "sign",
        "--key",
        "k",
        *names,
        "endless",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until((folder / "00000.sig").exists, "a signature")
        process.send_signal(sig)
    assert process.returncode == -sig
    signed = [file.with_suffix("") for file in folder.glob("*.sig")]
    ok(signer, "verify", "--public-key", "k.pem", *signed)
    assert sig == signal.SIGKILL or list(folder.glob(".*")) == []


@pytest.mark.parametrize("settings", [{}, {"context": b""}], ids=str)
def test_large_files_take_little_memory(signer, settings):
    signer.api.KeyGen(name="a", **settings)
    for name in "ab":
        with (signer.home / name).open("wb") as file:
            file.truncate(150 * MIB)
    os.mkfifo(signer.home / "last")
    with (
        begin(signer, "sign", "--key", "a", "a", "b", "last") as process,
        (signer.home / "last").open("wb"),
    ):
        wait_until(lambda: all((signer.home / f"{n}.sig").exists() for n in "ab"), "both")
        with open(f"/proc/{process.pid}/status") as status:
            peak = int(status.read().split("VmHWM:")[1].split()[0]) * 1024
    assert (process.returncode, peak < 64 * MIB) == (0, True), peak
