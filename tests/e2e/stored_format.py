"""Reads a stopped daemon's store by docs/security.md alone, with none of the daemon's code."""

import base64
import contextlib
import sqlite3
from pathlib import Path
from typing import Any

import psycopg
from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

from harness import Daemon


def sql(daemon: Daemon, statement: str, *arguments: object) -> list[Any]:
    if daemon.postgres:
        with psycopg.connect(daemon.postgres.superuser(daemon.database)) as connection:
            cursor = connection.execute(statement.replace("?", "%s"), arguments)
            return cursor.fetchall() if cursor.description else []
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "keys.db")) as database, database:
        return database.execute(statement, arguments).fetchall()


def associated_data(*fields: int | str | bytes) -> bytes:
    def encode(field: int | str | bytes) -> bytes:
        if isinstance(field, int):
            return field.to_bytes(8)
        data = field.encode() if isinstance(field, str) else field
        return encode(len(data)) + data

    return b"".join(map(encode, fields))


def unseal(key: bytes, sealed: bytes, *fields: int | str | bytes) -> bytes:
    return bytes(AESGCMSIV(key).decrypt(sealed[:12], sealed[12:], associated_data(*fields)))


def seal_key(daemon: Daemon) -> bytes:
    return base64.b64decode(daemon.seal_key_file.read_bytes())


def root_key(daemon: Daemon, key: bytes | None = None) -> bytes:
    """`key` is the seal key, if that is not in the default file."""
    [(*fields, sealed, _)] = sql(daemon, "SELECT * FROM store")
    return unseal(key or seal_key(daemon), sealed, "pqsign root key", *fields)


def secret(daemon: Daemon, name: str, version: int = 1, root: bytes | None = None) -> bytes:
    query = "SELECT * FROM keys WHERE name = ? AND version = ?"
    [(*fields, sealed)] = sql(daemon, query, name, version)
    return unseal(root or root_key(daemon), sealed, "pqsign key", *fields)


def snapshot(daemon: Daemon) -> dict[Path, bytes]:
    """Every byte of the data and configuration folders."""
    folders = (daemon.data_dir, daemon.seal_key_file.parent)
    return {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


def assert_refused_untouched(daemon: Daemon, cause: str) -> None:
    before = snapshot(daemon)
    assert cause in daemon.refusal()
    assert snapshot(daemon) == before
