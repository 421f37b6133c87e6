"""Fixtures for the end-to-end tests. Run them with `./run exec pytest tests/e2e`."""

import contextlib
from collections.abc import Iterator
from typing import Any

import pytest

from guarded import Guarded
from harness import Daemon, NewDaemon


@pytest.fixture
def new_daemon() -> Iterator[NewDaemon]:
    """Makes installations that are not yet started. It takes Daemon's arguments."""
    with contextlib.ExitStack() as stack:

        def make(**options: Any) -> Daemon:
            return stack.enter_context(contextlib.closing(Daemon(**options)))

        yield make


@pytest.fixture
def daemon(new_daemon: NewDaemon) -> Daemon:
    """A running daemon with default settings and no keys."""
    return new_daemon().start()


@pytest.fixture
def guarded(new_daemon: NewDaemon) -> Iterator[Guarded]:
    """A daemon that is not yet started, for tests of access rules."""
    made = Guarded(new_daemon())
    with contextlib.closing(made.issuer):
        yield made
