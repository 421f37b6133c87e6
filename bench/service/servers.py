"""Starts the servers under test on loopback, each in a home of its own, and reads what they use."""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import shutil
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.service import programs
from tools import ports
from tools.postgres import Postgres

TIMEOUT_SECONDS = 60
VAULT_KEY = "bench"


@dataclass(frozen=True)
class Server:
    pids: tuple[int, ...]  # Several, if it stands for a set of replicas.
    address: str
    home: Path
    env: Mapping[str, str]  # All that a client needs to reach it.
    start_seconds: float
    database: str = ""

    def run(self, *command: str | Path, cwd: Path | None = None) -> bytes:
        """Runs a client, by default in the server's home, and gives its output."""
        return subprocess.run(
            command,
            env=self.env,
            cwd=cwd or self.home,
            check=True,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        ).stdout

    def cpu_seconds(self) -> float:
        """Of all its threads, in user space and the kernel. /proc counts only hundredths."""
        # These are the clocks that clock_getcpuclockid gives on Linux.
        return sum(time.clock_gettime(~pid << 3 | 2) for pid in self.pids)

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.pids[0]}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+) kB", status)[0]) / 1024

    def signatures(self) -> int:
        """How many the daemon has made, by its own metrics."""
        [url] = re.findall(r"Metrics are at (\S+)", (self.home / "log").read_text())
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(url, timeout=TIMEOUT_SECONDS) as page:
            counts = re.findall(rb"\npqsign_sign_attempts_count\S* (\d+)", page.read())
        return sum(map(int, counts))


def tls_dir(home: Path) -> Path:
    return home / ".config/pqsign/tls"


@contextlib.contextmanager
def _home() -> Iterator[Path]:
    # Not /tmp, which may be in memory, where syncing a log would cost nothing.
    with tempfile.TemporaryDirectory(prefix="pqsign-bench-", dir="/var/tmp") as folder:
        yield Path(folder)


@contextlib.contextmanager
def _serve(
    command: Sequence[str | Path], home: Path, ready: str, **variables: str
) -> Iterator[Server]:
    """Waits for the log to match `ready`, whose group is the address."""
    # None of the user's settings, tokens or proxies may reach a server or its clients.
    env = {"HOME": str(home), "PATH": os.environ["PATH"], **variables}
    log = home / "log"
    start = time.perf_counter()
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=env, cwd=home, stdout=output, stderr=output) as process,
    ):
        try:
            while not (found := re.search(ready, log.read_text(), re.DOTALL)):
                if process.poll() is not None or time.perf_counter() > start + TIMEOUT_SECONDS:
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
                time.sleep(0.002)
            yield Server((process.pid,), found[1], home, env, time.perf_counter() - start)
        finally:
            process.kill()


@contextlib.contextmanager
def _grpc(command: Sequence[str | Path], like: Server | None = None) -> Iterator[Server]:
    """With new TLS files, or with those and the seal key of `like`."""
    with _home() as home:
        if like:
            shutil.copytree(like.home / ".config", home / ".config")
        else:
            init: list[str | Path] = [programs.CLI, "tls", "init", tls_dir(home)]
            subprocess.run(init, check=True, capture_output=True)
        with _serve(command, home, r"Listening on (\S+) with mutual TLS.*is ready") as server:
            yield server


def daemon(
    backend: str, *flags: str, like: Server | None = None
) -> contextlib.AbstractContextManager[Server]:
    """A first start. Every setting that is not the default is here."""
    settings = {"backend": backend, "listen": "127.0.0.1:0", "metrics-address": "127.0.0.1:0"}
    usual = (f"--{name}={value}" for name, value in settings.items())
    return _grpc([programs.DAEMON, *usual, *flags], like)


@contextlib.contextmanager
def replicas(backend: str, postgres: Postgres, count: int, *flags: str) -> Iterator[Server]:
    """On a new database. Their address lists them all."""
    database = postgres.new_database()
    flags += tuple(postgres.flags(database))
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(daemon(backend, *flags))
        rest = [stack.enter_context(daemon(backend, *flags, like=first)) for _ in range(count - 1)]
        yield replace(
            first,
            database=database,
            pids=tuple(each.pids[0] for each in (first, *rest)),
            address=",".join(each.address for each in (first, *rest)),
        )


def empty() -> contextlib.AbstractContextManager[Server]:
    files = (tls_dir(Path()) / name for name in ("ca.pem", "server.pem", "server-key.pem"))
    return _grpc([programs.EMPTY_SERVER, *files])


@contextlib.contextmanager
def vault() -> Iterator[Server]:
    """With an Ed25519 key and a file audit log, and all else in Vault's favour."""
    token = secrets.token_hex()
    program = programs.vault()
    command: list[str | Path] = [program, "server", "-dev", "-dev-no-store-token"]
    with (
        ports.reserved() as port,
        _home() as home,
        _serve(
            [*command, f"-dev-listen-address=127.0.0.1:{port}"],
            home,
            r"Api Address: http://(\S+).*Root Token",
            VAULT_ADDR=f"http://127.0.0.1:{port}",
            VAULT_DEV_ROOT_TOKEN_ID=token,
            VAULT_TOKEN=token,
        ) as server,
    ):
        for step in (
            ["audit", "enable", "file", f"file_path={home / 'audit.log'}"],
            ["secrets", "enable", "transit"],
            ["write", f"transit/keys/{VAULT_KEY}", "type=ed25519"],
        ):
            server.run(program, *step)
        yield server
