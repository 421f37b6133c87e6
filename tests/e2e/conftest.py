"""Fixtures for the end-to-end tests. Run them with `./run exec pytest tests/e2e`."""

import contextlib
from collections.abc import Iterator
from typing import Any

import pytest

from guarded import Guarded
from harness import Daemon, NewDaemon
from replicas import Pair, start_two
from tools.postgres import Postgres


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "each_store: runs on SQLite, and on PostgreSQL")
    config.addinivalue_line("markers", "sqlite_only: an exception to each_store")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marks = {mark.name for mark in metafunc.definition.iter_markers()}
    if "each_store" in marks and "sqlite_only" not in marks:
        metafunc.parametrize("new_daemon", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def new_daemon(request: pytest.FixtureRequest) -> Iterator[NewDaemon]:
    """Makes installations that are not yet started. It takes Daemon's arguments."""
    shared = getattr(request, "param", None) == "postgres"
    store = {"postgres": request.getfixturevalue("postgres")} if shared else {}
    with contextlib.ExitStack() as stack:

        def make(**options: Any) -> Daemon:
            return stack.enter_context(contextlib.closing(Daemon(**store | options)))

        yield make


@pytest.fixture
def daemon(new_daemon: NewDaemon) -> Daemon:
    """A running daemon with default settings and no keys."""
    return new_daemon().start()


@pytest.fixture
def pair(new_daemon: NewDaemon, postgres: Postgres) -> Pair:
    """Two running replicas that have the key "a" in their caches."""
    return start_two(new_daemon, postgres)


@pytest.fixture
def guarded(new_daemon: NewDaemon) -> Iterator[Guarded]:
    """A daemon that is not yet started, for tests of access rules."""
    made = Guarded(new_daemon())
    with contextlib.closing(made.issuer):
        yield made
