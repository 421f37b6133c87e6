"""A real PostgreSQL server in a folder of its own, for the tests and benchmarks of replicas."""

from __future__ import annotations

import contextlib
import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools import ports, toolchain

_NOBODY = 65534
_ACCESS = "local all postgres trust\nhostssl all pqsign all scram-sha-256\n"


class Postgres:
    """The user `pqsign` connects over TLS, with a password. `postgres` uses the socket.

    `launcher` goes before the server's command, as to put it in a network namespace.
    """

    def __init__(self, host: str = "127.0.0.1", launcher: Sequence[str] = ()) -> None:
        self._bin = toolchain.CONDA["postgres"].ensure() / "bin"
        self.folder = Path(tempfile.mkdtemp(prefix="pqsign-pg-"))
        self.host = host
        self.ca = self.folder / "tls/ca.pem"
        self.password_file = self.folder / "password"
        self._data = self.folder / "data"
        self._launcher = list(launcher)
        self._numbers = itertools.count()
        self._held = contextlib.ExitStack()
        self.port = self._held.enter_context(ports.reserved())

        tls = self.ca.parent
        _run("pqsign", "tls", "init", tls, "--host", host)
        self.password_file.write_text(password := secrets.token_hex())
        if os.geteuid() == 0:
            # It refuses to run as root. The capability lets it read a cache in root's home.
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, _NOBODY, _NOBODY)
            self._launcher += ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}"]
            self._launcher += ["--clear-groups", "--securebits=+no_setuid_fixup"]
            self._launcher += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        # A collation that does not sort by bytes, as most servers have.
        locale = ("--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en")
        self._as_owner("initdb", "--username=postgres", "--no-sync", *locale)
        (self._data / "pg_hba.conf").write_text(_ACCESS)
        settings = {
            "listen_addresses": host,
            "port": self.port,
            "unix_socket_directories": self.folder,
            "fsync": "off",  # Only a crash of the machine would tell.
            "shared_preload_libraries": "pg_stat_statements",
            "ssl": "on",
            "ssl_cert_file": tls / "server.pem",
            "ssl_key_file": tls / "server-key.pem",
        }
        with (self._data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        self.start()
        self.sql(f"CREATE ROLE pqsign LOGIN PASSWORD '{password}'")
        self.sql("CREATE EXTENSION pg_stat_statements")

    def start(self) -> None:
        self._as_owner("pg_ctl", "start", f"--log={self.folder / 'log'}")

    def stop(self, mode: str = "fast") -> None:
        """The mode `immediate` is a crash."""
        self._as_owner("pg_ctl", "stop", f"--mode={mode}")

    @contextlib.contextmanager
    def stopped(self, mode: str = "fast") -> Iterator[None]:
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    def close(self) -> None:
        if (self._data / "postmaster.pid").exists():
            self.stop("immediate")
        self._held.close()
        shutil.rmtree(self.folder)

    def new_database(self) -> str:
        name = f"keys{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER pqsign")
        return name

    def drop_databases(self) -> None:
        for name in self.sql("SELECT datname FROM pg_database WHERE datname LIKE 'keys%'").split():
            self.sql(f"DROP DATABASE {name} WITH (FORCE)")

    def statements(self, database: str) -> int:
        """How many have been run there so far."""
        counts = "pg_stat_statements JOIN pg_database ON dbid = oid"
        return int(self.sql(f"SELECT sum(calls) FROM {counts} WHERE datname = '{database}'"))

    def conninfo(self, database: str) -> str:
        address = f"host={self.host} port={self.port}"
        return f"{address} user=pqsign dbname={database} sslrootcert={self.ca}"

    def flags(self, database: str) -> list[str]:
        """Those that make pqsignd a replica."""
        conninfo = self.conninfo(database)
        return [f"--database={conninfo}", f"--database-password-file={self.password_file}"]

    def superuser(self, database: str = "postgres") -> str:
        return f"host={self.folder} port={self.port} user=postgres dbname={database}"

    def sql(self, statement: str) -> str:
        return _run(self._bin / "psql", "-XAtc", statement, self.superuser()).strip()

    def dump(self, database: str) -> str:
        return _run(self._bin / "pg_dump", "--restrict-key=pqsign", self.superuser(database))

    def load(self, database: str, dump: Path) -> None:
        strictly = ("-X", "--set=ON_ERROR_STOP=1", f"--file={dump}")
        _run(self._bin / "psql", *strictly, self.superuser(database))

    def pids(self) -> list[int]:
        """Of the server, and of the processes that it has started."""
        pid = (self._data / "postmaster.pid").read_text().split()[0]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [int(each) for each in (pid, *children)]

    def _as_owner(self, program: str, *arguments: str) -> None:
        _run(*self._launcher, self._bin / program, f"--pgdata={self._data}", *arguments)


def _run(*command: str | Path) -> str:
    result = subprocess.run(command, cwd="/", capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result.stdout
