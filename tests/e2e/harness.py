"""Runs the real pqsignd and pqsign from PATH, in a home folder of their own."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import grpc
import pytest

from api import TIMEOUT_SECONDS, Api
from tools.postgres import Postgres

# Has no account, so no other process shares its allowance of locked memory.
ORDINARY_UID = 54321
MIB = 1 << 20

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)


@contextlib.contextmanager
def fails(code: str, cause: str = "") -> Iterator[None]:
    """Expects a call to fail with the gRPC `code`, and a message that matches `cause`."""
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code().name == code, caught.value.details()
    assert re.search(cause, caught.value.details()), caught.value.details()


@contextlib.contextmanager
def suspended(pids: list[int]) -> Iterator[None]:
    try:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def all_keys(api: Api) -> Iterator[Any]:
    token = ""
    while True:
        page = api.ListKeys(page_size=500, page_token=token)
        yield from page.keys
        if not (token := page.next_page_token):
            return


class Daemon:
    """One installation: a fresh home, and the daemon that can be started and stopped in it.

    With `ordinary_user`, tests run by root run the programs as another user. `memlock` is the
    daemon's RLIMIT_MEMLOCK, in bytes. With `postgres`, its store is in a new database there.
    """

    def __init__(
        self,
        *,
        ordinary_user: bool = False,
        memlock: int | None = None,
        postgres: Postgres | None = None,
    ) -> None:
        # Not pytest's tmp_path, which is too long for a socket and closed to other users.
        self.home = Path(tempfile.mkdtemp(prefix="pqsign-"))
        self.data_dir = self.home / "data/pqsign"
        self.audit_dir = self.data_dir / "audit"
        self.seal_key_file = self.home / "config/pqsign/seal.key"
        self.tls_dir = self.home / "config/pqsign/tls"
        self.socket = self.home / "run/pqsign/pqsignd.sock"
        self.address = f"unix:{self.socket}"
        self.memlock = memlock
        self.postgres = postgres
        self.database = postgres.new_database() if postgres else ""
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("PQSIGN_")} | {
            "HOME": str(self.home),
            "XDG_CONFIG_HOME": str(self.home / "config"),
            "XDG_DATA_HOME": str(self.home / "data"),
            "XDG_RUNTIME_DIR": str(self.home / "run"),
            "XDG_STATE_HOME": str(self.home / "state"),
        }
        self.launcher = ["pqsignd"]
        self.as_user: list[str] = []
        if ordinary_user and os.geteuid() == 0:
            os.chown(self.home, ORDINARY_UID, ORDINARY_UID)
            # The one capability lets it read programs that were built in root's home.
            self.as_user = [
                "setpriv",
                f"--reuid={ORDINARY_UID}",
                f"--regid={ORDINARY_UID}",
                "--clear-groups",
                "--inh-caps=+dac_read_search",
                "--ambient-caps=+dac_read_search",
            ]
        self._process: subprocess.Popen[bytes] | None = None
        self._clients: list[Api] = []

    def start(self, *flags: str | Path) -> Self:
        """Returns once the daemon is ready, with `self.api` connected to its default socket."""
        with (self.home / "log").open("wb") as log:
            process = subprocess.Popen(self._command(flags), env=self.env, stderr=log)
        self._process = process
        wait_until(lambda: "is ready" in self.log or process.poll() is not None, "the daemon")
        assert process.poll() is None, self.log
        self.api = self.connect()
        return self

    def join(self, other: Self) -> Self:
        """Makes this a replica of `other`, with copies of its seal key and TLS files."""
        self.postgres, self.database = other.postgres, other.database
        shutil.copytree(other.seal_key_file.parent, self.seal_key_file.parent)
        return self

    def start_with_tls(self, *flags: str | Path) -> Self:
        """Makes certificates with the CLI, and also listens at `self.tls_address`."""
        result = self.cli("tls", "init", self.tls_dir)
        assert result.returncode == 0, result.stderr
        return self.start("--listen", "127.0.0.1:0", *flags)

    def refusal(self, *flags: str | Path) -> str:
        """Expects the daemon not to start, and returns what it said."""
        result = subprocess.run(
            self._command(flags),
            env=self.env,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        assert result.returncode == 1, (result.returncode, result.stderr)
        return result.stderr

    def stop(self, sig: signal.Signals = signal.SIGTERM) -> int:
        """Returns the exit status."""
        assert self._process is not None
        self._process.send_signal(sig)
        return self.wait()

    def wait(self) -> int:
        assert self._process is not None
        return self._process.wait(TIMEOUT_SECONDS)

    def close(self) -> None:
        """Removes the installation, and fails if the daemon does not end cleanly."""
        for client in self._clients:
            client.channel.close()
        try:
            if self._process is not None and self._process.returncode is None:
                assert self.stop() == 0, self.log
        finally:
            if self._process is not None:
                self._process.kill()
            shutil.rmtree(self.home)

    def cli(
        self, *arguments: str | Path, stdin: bytes = b"", cwd: Path | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs `pqsign` in this home, where it finds the daemon by default."""
        return subprocess.run(
            [*self.as_user, "pqsign", *arguments],
            env=self.env,
            cwd=cwd or self.home,
            input=stdin,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    def is_ready(self) -> bool:
        return self.cli("health").returncode == 0

    def connect(
        self, target: str | None = None, credentials: object = None, **settings: int
    ) -> Api:
        """A client with a connection of its own. `settings` are gRPC channel arguments."""
        self._clients.append(Api(target or self.address, credentials, **settings))
        return self._clients[-1]

    def connect_with_tls(self, **settings: int) -> Api:
        files = ("ca.pem", "client-key.pem", "client.pem")
        credentials = grpc.ssl_channel_credentials(
            *((self.tls_dir / f).read_bytes() for f in files)
        )
        return self.connect(self.tls_address, credentials, **settings)

    @contextlib.contextmanager
    def logs(self, text: str) -> Iterator[None]:
        """After the block, waits for the daemon to log `text` once more."""
        before = self.log.count(text)
        yield
        wait_until(lambda: self.log.count(text) > before, text)

    def scrape(self) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.metrics_address}/metrics", timeout=TIMEOUT_SECONDS) as page:
            return str(page.read().decode())

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the series of `name` that have `labels`. There must be one at least."""
        values = [
            float(value)
            for found, value in re.findall(
                rf"^{name}(\{{.*\}})? (\S+)$", self.scrape(), re.MULTILINE
            )
            if all(re.search(rf'\b{k}="{re.escape(v)}"', found) for k, v in labels.items())
        ]
        assert values, f"no series {name} {labels}"
        return sum(values)

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    @property
    def log(self) -> str:
        return (self.home / "log").read_text(errors="replace")

    @property
    def tls_address(self) -> str:
        return self._logged(r"Listening on (\S+) with mutual TLS")

    @property
    def metrics_address(self) -> str:
        return self._logged(r"Metrics are at http://(\S+)/metrics")

    def memory_use(self, field: str) -> int:
        """Such as VmRSS or VmHWM of the running daemon, in bytes."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s+(\d+) kB", status)[0]) * 1024

    def _logged(self, pattern: str) -> str:
        match = re.search(pattern, self.log)
        assert match, self.log
        return match[1]

    def _command(self, flags: tuple[str | Path, ...]) -> list[str | Path]:
        limit = [] if self.memlock is None else ["prlimit", f"--memlock={self.memlock}"]
        chooses_port = "--metrics-address" in flags or "--config" in flags
        any_port = [] if chooses_port else ["--metrics-address", "127.0.0.1:0"]
        store = self.postgres.flags(self.database) if self.postgres else []
        return [*limit, *self.as_user, *self.launcher, *any_port, *store, *flags]


NewDaemon = Callable[..., Daemon]
