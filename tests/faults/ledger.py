"""All that a daemon has acknowledged, and so must never lose."""

from collections import Counter
from typing import Any

from cryptography.hazmat.primitives.serialization import load_pem_public_key

from audit_log import challenge, logged_challenges, records
from harness import Daemon, all_keys

ENABLED, DISABLED, SCHEDULED, DESTROYED = 1, 2, 3, 4
MESSAGE = b"m"

Version = tuple[str, int]


class Ledger:
    def __init__(self) -> None:
        self.keys: dict[Version, Any] = {}
        self.states: dict[Version, set[int]] = {}  # Several, after a change with no answer.
        self.changes: Counter[tuple[str, str | None]] = Counter()  # By method and key.
        self.challenges: set[str] = set()

    def __str__(self) -> str:
        return (
            f"{len(self.keys)} key versions, {self.changes.total()} changes and "
            f"{len(self.challenges)} signatures were acknowledged"
        )

    def add_key(self, method: str, key: Any) -> None:
        version = key.name, key.version
        assert version not in self.keys, "a version was lost, and its number used again"
        self.keys[version], self.states[version] = key, {ENABLED}
        self.changes[method, key.name] += 1

    def add_signature(self, name: str, reply: Any) -> None:
        pem = self.keys[name, reply.version].public_key_pem
        load_pem_public_key(pem.encode()).verify(reply.signature, MESSAGE)
        self.challenges.add(challenge(reply.signature))

    def enabled(self) -> list[Version]:
        return [version for version, states in self.states.items() if states == {ENABLED}]

    def check_keys(self, daemon: Daemon) -> None:
        """Each is there, in its state, and signs if it is enabled."""
        stored = stored_versions(daemon)
        for version, key in self.keys.items():
            assert version in stored, "an acknowledged key is lost"
            assert stored[version].public_key == key.public_key, version
            assert stored[version].state in self.states[version], version
        enabled = self.enabled()
        for start in range(0, len(enabled), 512):
            versions = enabled[start : start + 512]
            items = [{"key": name, "version": n, "message": MESSAGE} for name, n in versions]
            results = daemon.api.BatchSign(requests=items).results
            for (name, _), result in zip(versions, results, strict=True):
                assert result.HasField("response"), result.error
                self.add_signature(name, result.response)

    def check_log(self, daemon: Daemon, outcome: str) -> None:
        """Each signature is on record, and each change with `outcome`."""
        assert not self.challenges - logged_challenges(daemon), "a signature's record is lost"
        logged = Counter(
            (record["event"], item.get("key"))
            for record in records(daemon)
            for item in record.get("items", [])
            if item["outcome"] == outcome
        )
        assert not self.changes - logged, "a change's record is lost"


def stored_versions(daemon: Daemon) -> dict[Version, Any]:
    found = {}
    for newest in all_keys(daemon.api):
        versions = [newest]
        if newest.version > 1:
            versions = daemon.api.ListKeyVersions(name=newest.name, page_size=500).keys
        assert len(versions) == newest.version, f"{newest.name} lacks a version"
        found |= {(key.name, key.version): key for key in versions}
    return found
