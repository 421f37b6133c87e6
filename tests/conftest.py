"""What the tests of every folder share."""

import contextlib
from collections.abc import Iterator

import pytest

from tools.postgres import Postgres

# Gives the helpers pytest's detailed assertions, before any folder imports them.
pytest.register_assert_rewrite("harness", "office", "stored_format")


@pytest.fixture(scope="session")
def postgres_server() -> Iterator[Postgres]:
    with contextlib.closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="module")
def postgres(postgres_server: Postgres) -> Iterator[Postgres]:
    yield postgres_server
    postgres_server.drop_databases()
