"""The operations that a crash or a full disk interrupts, on a daemon whose answers are kept."""

import contextlib
import itertools
import random
from pathlib import Path

import grpc

from audit_log import pin, verify
from custody import ok, shares
from harness import Daemon, wait_until
from ledger import DESTROYED, DISABLED, MESSAGE, SCHEDULED, Ledger, Version, stored_versions
from oracle import ALGORITHMS
from wrapping import import_key

OPERATIONS = ["creation", "rotation", "destruction", "resealing", "backup", "signing"]


class CommandError(Exception):
    """Holds what `pqsign` said."""


FAILURES = (grpc.RpcError, CommandError)


class Operations:
    """Each of OPERATIONS is a method, which may raise one of FAILURES."""

    def __init__(self, daemon: Daemon, seed: int, files: Path, root: Path = Path("/")) -> None:
        """Starts the daemon. Backups and new seal keys will go in `files`, which the programs see
        from `root`."""
        self.daemon, self.rng, self.files, self._root = daemon, random.Random(seed), files, root
        self.ledger = Ledger()
        self._numbers = itertools.count()
        self._seal_key = daemon.seal_key_file
        self._proposed_seal_key: Path | None = None  # Of a change that had no answer.
        self._backup: tuple[bytes, set[Version]] | None = None  # The latest, and its keys.
        self.start()
        ok(daemon, "backup", "init", daemon.home / "recovery")
        self._signer = pin(daemon)
        for _ in range(4):
            self.creation()

    @property
    def flags(self) -> list[str]:
        seal = f"--seal-key-file={self._seal_key}"
        return [seal, "--destroy-delay-seconds=0", "--audit-segment-mib=1"]

    def start(self) -> None:
        """After a change of seal that had no answer, one of the two keys must work."""
        proposed, self._proposed_seal_key = self._proposed_seal_key, None
        try:
            self.daemon.start(*self.flags)
        except AssertionError:
            if proposed is None or "does not open the store" not in self.daemon.log:
                raise
            self._seal_key = proposed
            self.daemon.start(*self.flags)

    def creation(self) -> None:
        new = {"name": f"k{next(self._numbers)}", "algorithm": self.rng.choice(ALGORITHMS)}
        if self.rng.random() < 0.25:
            key = import_key(self.daemon.api, seed=self.rng.randbytes(32), **new)
            self.ledger.add_key("ImportKey", key)
        else:
            self.ledger.add_key("KeyGen", self.daemon.api.KeyGen(**new).key)

    def rotation(self) -> None:
        name, _ = self.rng.choice(self.ledger.enabled())
        self.ledger.add_key("RotateKey", self.daemon.api.RotateKey(name=name).key)

    def destruction(self) -> None:
        """Its last step is the daemon's own, every two seconds and at each start."""
        if len(self.ledger.enabled()) < 4:
            self.creation()
        name, number = version = self.rng.choice(self.ledger.enabled())
        for method, states in [("DisableKey", {DISABLED}), ("DestroyKey", {SCHEDULED, DESTROYED})]:
            self.ledger.states[version] |= states
            getattr(self.daemon.api, method)(name=name, version=number)
            self.ledger.states[version] = states
            self.ledger.changes[method, name] += 1

    def resealing(self) -> None:
        new = self._proposed_seal_key = self.files / f"seal-{next(self._numbers)}.key"
        self._command("seal", "change", "--seal-key-file", self._seal_key, "--to-key-file", new)
        self._seal_key, self._proposed_seal_key = new, None
        self.ledger.changes["ChangeSeal", None] += 1

    def backup(self) -> None:
        file = self.files / f"backup-{next(self._numbers)}"
        seen = self._root / file.relative_to("/")
        try:
            self._command("backup", "create", file)
        except CommandError:
            assert not seen.exists(), "half a backup could be taken for a whole one"
            raise
        self._backup = seen.read_bytes(), set(self.ledger.keys)
        seen.unlink()
        self.ledger.changes["Backup", None] += 1

    def signing(self) -> None:
        name, number = self.rng.choice(self.ledger.enabled())
        api, key = self.daemon.api, {"key": name, "version": number}
        item = key | {"message": MESSAGE}
        calls = [api.begin("Sign", **item) for _ in range(8)]
        batch = api.begin("BatchSign", requests=[item] * self.rng.randint(1, 64))
        try:
            self.ledger.add_signature(name, api.upload([{"header": key}, {"chunk": MESSAGE}]))
        finally:
            replies = [call.result() for call in calls if not call.exception()]
            if not batch.exception():
                replies += [result.response for result in batch.result().results]
            for reply in replies:
                self.ledger.add_signature(name, reply)

    def check(self, outcome: str) -> None:
        """Nothing is lost, each change is on record with `outcome`, and destructions finish."""
        self.ledger.check_keys(self.daemon)
        wait_until(
            lambda: all(key.state != SCHEDULED for key in stored_versions(self.daemon).values()),
            "the destructions",
        )
        self.ledger.check_log(self.daemon, outcome)
        self.verify_log()
        if self._backup is not None:
            self._check_backup(*self._backup)

    def verify_log(self) -> None:
        verify(self.daemon, self.daemon.audit_dir, *self._signer)

    def _check_backup(self, backup: bytes, versions: set[Version]) -> None:
        recovery = shares(self.daemon.home / "recovery", 1, 2, 3)
        with contextlib.closing(Daemon()) as spare:
            ok(spare.start(), "backup", "restore", "-", "--recovery-share", *recovery, stdin=backup)
            restored = stored_versions(spare)
        for version in versions:
            assert restored[version].public_key == self.ledger.keys[version].public_key

    def _command(self, *arguments: str | Path) -> None:
        result = self.daemon.cli(*arguments)
        if result.returncode != 0:
            assert result.returncode == 2, result
            raise CommandError(result.stderr.decode())
