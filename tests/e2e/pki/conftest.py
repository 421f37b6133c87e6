"""Fixtures for the tests of certificates, CMS, git and JWS."""

import pytest

pytest.register_assert_rewrite("office")

from office import Office  # noqa: E402


@pytest.fixture
def office(daemon):
    return Office(daemon).set_up()
