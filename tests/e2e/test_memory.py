"""Where secrets are and are not, seen from outside the daemon."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, x25519

import oracle
import stored_format
from harness import MIB, Daemon, NewDaemon, needs_root
from memory_scan import holds, mappings, writable_memory


@needs_root
def test_no_secret_is_on_disk_or_in_ordinary_memory(daemon: Daemon) -> None:
    control = os.urandom(32)

    def use_and_scan() -> tuple[bytes, bytes]:
        signature = daemon.api.Sign(key="a", message=b"m").signature
        assert daemon.api.Verify(key="a", message=b"m", signature=signature).valid
        daemon.api.BatchSign(requests=[{"key": "a", "message": b"m"}] * 100)
        daemon.api.upload([{"header": {"key": "a"}}, {"chunk": b"m"}])
        daemon.api.ListKeys()
        # The control stays in the cache of public keys, which is ordinary memory.
        daemon.api.Verify(public_key=control.ljust(1952), algorithm="ML-DSA-65", message=b"")
        return writable_memory(daemon.pid)

    key = daemon.api.KeyGen(name="a").key
    scans = [writable_memory(daemon.pid), use_and_scan()]
    files = b"".join(path.read_bytes() for path in daemon.data_dir.rglob("*.*"))
    daemon.stop()
    files += (daemon.data_dir / "keys.db").read_bytes() + daemon.log.encode()
    daemon.start()
    scans += [writable_memory(daemon.pid), use_and_scan()]
    daemon.stop()

    seed = stored_format.secret(daemon, "a")
    assert oracle.public_key_pem("ML-DSA-65", seed) == key.public_key_pem
    expanded = hashlib.shake_256(seed + bytes([6, 5])).digest(128)
    long_form = oracle.long_form("ML-DSA-65", seed)
    short_lived = {
        "seed": seed,
        "rho'": expanded[32:96],
        "seal key": stored_format.seal_key(daemon),
        "seal key's text": daemon.seal_key_file.read_bytes(),
    }
    resident = {
        "K": expanded[96:],
        "s1": long_form[128:192],
        "s2": long_form[768:832],
        "root key": stored_format.root_key(daemon),
    }
    assert resident["K"] == long_form[32:64]

    assert holds(files, key.public_key)
    assert [holds(ordinary, control) for ordinary, _ in scans] == [False, True, False, True]
    for name, secret in (short_lived | resident).items():
        assert not holds(files, secret), name
        for ordinary, locked in scans:
            assert not holds(ordinary, secret), name
            assert name in resident or not holds(locked, secret), name


@needs_root
def test_an_imported_key_is_never_in_ordinary_memory(daemon: Daemon) -> None:
    seed, other = os.urandom(32), os.urandom(32)
    long_form = oracle.long_form("ML-DSA-65", other)
    scans = []
    for name, secret in {"seed": seed, "long": long_form}.items():
        command = ["key", "import", name, "-", "--raw", "--algorithm", "ML-DSA-65"]
        assert daemon.cli(*command, stdin=secret).returncode == 0
        scans.append(writable_memory(daemon.pid))
        daemon.api.Sign(key=name, message=b"m")
        daemon.api.DestroyKey(name=name)
        scans.append(writable_memory(daemon.pid))
    daemon.stop()

    wrapping_seed = hashlib.shake_256(
        b"pqsign wrapping key" + stored_format.root_key(daemon)
    ).digest(32)
    wrapping_secrets = x_wing_secrets(wrapping_seed, daemon.start().api.GetWrappingKey().public_key)
    assert holds(scans[-1][0], long_form[:32])  # Rho, which is public.
    for secret in (seed, long_form[32:64], long_form[128:256], wrapping_seed, *wrapping_secrets):
        assert not any(holds(memory, secret) for scan in scans for memory in scan)


def ecdsa_secrets(seed: bytes, public_key: bytes) -> list[bytes]:
    scalar = hashlib.shake_256(seed[32:] + b"\0").digest(48)
    point = ec.derive_private_key(int.from_bytes(scalar), ec.SECP384R1()).public_key()
    assert public_key.endswith(
        point.public_bytes(
            serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        )
    )
    return [scalar, scalar[::-1]]  # BoringSSL's numbers are little-endian.


def ed25519_secrets(seed: bytes, public_key: bytes) -> list[bytes]:
    key = ed25519.Ed25519PrivateKey.from_private_bytes(seed[32:])
    assert public_key.endswith(key.public_key().public_bytes_raw())
    return [hashlib.sha512(seed[32:]).digest()[1:]]  # Past the bits that are cleared.


def ml_kem_secrets(seed: bytes, public_key: bytes) -> list[bytes]:
    expanded = hashlib.sha3_512(seed[:32] + b"\3").digest()
    assert public_key[1152:1184] == expanded[:32]
    return [expanded[32:], seed[32:64]]  # Sigma, and z.


def x_wing_secrets(seed: bytes, public_key: bytes) -> list[bytes]:
    expanded = hashlib.shake_256(seed).digest(96)
    key = x25519.X25519PrivateKey.from_private_bytes(expanded[64:])
    assert public_key.endswith(key.public_key().public_bytes_raw())
    return [expanded, expanded[65:], *ml_kem_secrets(expanded, public_key)]


@needs_root
def test_no_classical_or_kem_secret_is_in_ordinary_memory(daemon: Daemon) -> None:
    derivations = {
        "MLDSA65-ECDSA-P384-SHA512": ecdsa_secrets,
        "MLDSA65-Ed25519-SHA512": ed25519_secrets,
        "ML-KEM-768": ml_kem_secrets,
        "X-Wing": x_wing_secrets,
    }
    keys, scans = [], []
    for name in derivations:
        keys.append(daemon.api.KeyGen(name=name, algorithm=name).key)
        scans.append(writable_memory(daemon.pid))
        if name.startswith("MLDSA"):
            daemon.api.BatchSign(requests=[{"key": name, "message": b"m"}] * 10)
        else:
            daemon.api.Decapsulate(key=name, ciphertext=daemon.api.Encapsulate(key=name).ciphertext)
        scans.append(writable_memory(daemon.pid))
        assert holds(scans[-1][0], keys[-1].public_key[-32:])
    daemon.stop()

    for key in keys:
        seed = stored_format.secret(daemon, key.name)
        for secret in (seed, *derivations[key.name](seed, key.public_key)):
            assert not any(holds(ordinary, secret) for ordinary, _ in scans), key.name


@needs_root
def test_locked_memory_is_guarded_undumpable_and_not_inherited(daemon: Daemon) -> None:
    found = mappings(daemon.pid)
    locked = [
        i for i, mapping in enumerate(found) if "lo" in mapping.flags or "secretmem" in mapping.name
    ]
    assert sum(found[i].end - found[i].start for i in locked) == daemon.metric(
        "pqsign_locked_bytes"
    )
    for i in locked:
        before, this, after = found[i - 1 : i + 2]
        assert {"dd", "dc"} <= this.flags
        assert (before.end, after.start) == (this.start, this.end)
        assert not {"rd", "wr"} & (before.flags | after.flags)
    assert re.search(r"Max core file size +0 +0", Path(f"/proc/{daemon.pid}/limits").read_text())


# Yama may allow only a parent to trace, so the control is the tracer's own child.
TRACER = """
import ctypes, errno, os, subprocess, sys
PTRACE_SEIZE = 0x4206
libc = ctypes.CDLL(None, use_errno=True)
child = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
for pid in (child.pid, int(sys.argv[1])):
    failed = libc.ptrace(PTRACE_SEIZE, pid, None, None)
    print(errno.errorcode[ctypes.get_errno()] if failed else "traced")
    try:
        os.close(os.open(f"/proc/{pid}/mem", os.O_RDONLY))
        print("read")
    except PermissionError:
        print("unread")
"""


def test_its_own_user_cannot_trace_it(new_daemon: NewDaemon) -> None:
    daemon = new_daemon(ordinary_user=True).start()
    command = [*daemon.as_user, sys.executable, "-c", TRACER, str(daemon.pid)]
    assert subprocess.check_output(command, text=True).split() == [
        "traced",
        "read",
        "EPERM",
        "unread",
    ]
    # The kernel gives an undumpable process's files to root, whatever Yama allows.
    assert Path(f"/proc/{daemon.pid}/mem").stat().st_uid == 0


@pytest.mark.parametrize("kib", [0, 64])
def test_it_names_the_limit_that_it_needs(new_daemon: NewDaemon, kib: int) -> None:
    daemon = new_daemon(ordinary_user=True, memlock=kib * 1024)
    [needed] = re.findall(rf"RLIMIT_MEMLOCK is {kib} KiB.* need (\d+) KiB", daemon.refusal())
    assert not list(daemon.home.iterdir())

    daemon.memlock = int(needed) * 1024
    daemon.start().api.KeyGen(name="a")
    assert daemon.api.Sign(key="a", message=b"").signature


def test_chosen_sizes_are_never_shrunk_in_silence(new_daemon: NewDaemon) -> None:
    daemon = new_daemon(ordinary_user=True, memlock=8 * MIB)
    assert "RLIMIT_MEMLOCK is 8192 KiB" in daemon.refusal("--workers", "64")
    assert "RLIMIT_MEMLOCK is 8192 KiB" in daemon.refusal("--key-cache-size", "5000")


def test_daemons_of_one_user_run_side_by_side(new_daemon: NewDaemon) -> None:
    daemons = [new_daemon(ordinary_user=True, memlock=8 * MIB).start() for _ in range(6)]
    for daemon in daemons:
        daemon.api.KeyGen(name="a")
    assert len({daemon.api.Sign(key="a", message=b"").signature for daemon in daemons}) == 6
