"""Fixtures for the tests of certificates, CMS, git and JWS."""

import pytest
from office import Office


@pytest.fixture
def office(daemon):
    return Office(daemon).set_up()
