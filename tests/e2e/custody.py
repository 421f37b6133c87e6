"""Helpers for the tests of seals and backups.

It reads shares and backups by docs/seal-and-backup.md alone, with none of the product's code.
"""

import functools
import hashlib
import operator
from collections.abc import Iterable
from pathlib import Path

from harness import Daemon
from stored_format import associated_data

PASSPHRASE = "  correct hörse # battery staple ".encode()
BACKUP_MAGIC = b"pqsign backup\r\n\x1a"


def ok(daemon: Daemon, *arguments: str | Path, stdin: bytes = b"") -> str:
    result = daemon.cli(*arguments, stdin=stdin)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def refused(daemon: Daemon, *arguments: str | Path, stdin: bytes = b"") -> str:
    result = daemon.cli(*arguments, stdin=stdin)
    assert result.returncode == 2, result.stdout
    return result.stderr.decode()


def is_sealed(daemon: Daemon) -> bool:
    return bool(daemon.api.GetSeal().status.sealed)


def shares(folder: Path, *numbers: int) -> list[Path]:
    return [folder / f"share-{number}.txt" for number in numbers]


def share_bytes(path: Path) -> bytes:
    """Without the checksum."""
    data = bytes.fromhex(path.read_text().rpartition("pqsign-share-1:")[2])
    assert hashlib.sha256(data[:-5]).digest()[:5] == data[-5:]
    return data[:-5]


def share_value(path: Path) -> bytes:
    return share_bytes(path)[19:51]


def altered_share(path: Path, offset: int, new: bytes) -> bytes:
    """The text of a share with other bytes at `offset`, and a checksum to match."""
    old = share_bytes(path)
    data = old[:offset] + new + old[offset + len(new) :]
    return f"pqsign-share-1: {(data + hashlib.sha256(data).digest()[:5]).hex()}\n".encode()


def _times(a: int, b: int) -> int:
    product = functools.reduce(operator.xor, (a << i for i in range(8) if b >> i & 1), 0)
    for i in range(14, 7, -1):
        product ^= (product >> i & 1) * (0x11B << (i - 8))
    return product


def combine(paths: Iterable[Path]) -> bytes:
    points = {share_bytes(path)[2]: share_value(path) for path in paths}
    secret = bytes(32)
    for x, value in points.items():
        weight = 1
        for other in points.keys() - {x}:
            weight = _times(weight, next(q for q in range(256) if _times(q, other ^ x) == other))
        secret = bytes(s ^ _times(v, weight) for s, v in zip(secret, value, strict=True))
    return secret


def backup_parts(backup: bytes) -> list[bytes]:
    """The header, each chunk, the empty end and the signature."""
    rest = backup.removeprefix(BACKUP_MAGIC + associated_data(1))
    parts = []
    while rest:
        end = 8 + int.from_bytes(rest[:8])
        parts.append(rest[8:end])
        rest = rest[end:]
    return parts


def join_backup(parts: Iterable[bytes], version: int = 1) -> bytes:
    return BACKUP_MAGIC + associated_data(version, *parts)
