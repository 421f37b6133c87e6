"""Reads an audit log by docs/audit.md alone, with none of the daemon's code."""

import hashlib
import json
from pathlib import Path
from typing import Any

from harness import Daemon


def segments(daemon: Daemon) -> list[Path]:
    return sorted(daemon.audit_dir.glob("*.jsonl"))


def records(daemon: Daemon, *events: str) -> list[Any]:
    """Those of `events`, or all. An unfinished last line is left out."""
    lines = [line for path in segments(daemon) for line in path.read_bytes().split(b"\n")[:-1]]
    return [r for r in map(json.loads, lines) if not events or r["event"] in events]


def items(daemon: Daemon, *events: str) -> list[Any]:
    return [item for record in records(daemon, *events) for item in record.get("items", [])]


def challenge(signature: bytes) -> str:
    return signature[:32].hex()


def logged_challenges(daemon: Daemon) -> set[str]:
    return {item["challenge"] for item in items(daemon) if "challenge" in item}


def rechain(lines: list[bytes]) -> list[bytes]:
    """The lines of a whole log, each with the hash that it should have."""
    previous = b"0" * 64
    result = []
    for line in lines:
        content = line[: line.rindex(b',"hash":"')]
        previous = hashlib.sha256(previous + content).hexdigest().encode()
        result.append(b'%s,"hash":"%s"}\n' % (content, previous))
    return result


def verify(daemon: Daemon, *arguments: str | Path, status: int = 0) -> str:
    """Expects `pqsign audit verify` to exit with `status`, and returns all that it said."""
    result = daemon.cli("audit", "verify", *(arguments or [daemon.audit_dir]))
    said = (result.stdout + result.stderr).decode()
    assert result.returncode == status, said
    return said


def pin(daemon: Daemon) -> list[str | Path]:
    """Saves the signer's key, and returns the arguments that pin it."""
    pem = daemon.home / "audit.pem"
    pem.write_bytes(daemon.cli("audit", "public-key", daemon.audit_dir).stdout)
    return ["--public-key", pem]


def fill_segment(daemon: Daemon) -> None:
    """Signs with the key "a" until a new segment begins. For `--audit-segment-mib 1`."""
    newest = segments(daemon)[-1]
    while segments(daemon)[-1] == newest:
        daemon.api.BatchSign(requests=[{"key": "a", "message": b""}] * 512)
