"""Fixtures that the tests of deploy/ share."""

import subprocess
from pathlib import Path

import pytest

from tools.cache import ROOT


@pytest.fixture(scope="session")
def archive(tmp_path_factory) -> Path:
    """The tarball."""
    dist = tmp_path_factory.mktemp("dist")
    subprocess.run([ROOT / "run", "package", "--output", dist], check=True)
    (made,) = dist.iterdir()
    assert made.match("pqsign-*.tar.gz")
    return made
