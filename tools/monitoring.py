"""What the dashboards and the alert rules are built and tested with."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from tools import apt, pypi
from tools.cache import Install

# It runs on the toolchain's Python, which is newer than the one that installs it may be.
GRAFANA_SDK = pypi.package(
    "grafana-sdk", "grafana-foundation-sdk==0.0.21", "--ignore-requires-python"
)


def use_grafana_sdk() -> None:
    """Lets child processes import it."""
    os.environ["PYTHONPATH"] = str(GRAFANA_SDK.ensure())


def _install_promtool(folder: Path) -> None:
    """conda-forge's Prometheus comes without it."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        program = Path(name, "usr/bin/promtool")
        apt.unpack_binary("prometheus", Path(name))
        if not program.exists():  # After Debian 12 it has a package of its own.
            apt.unpack_binary("promtool", Path(name))
        program.rename(folder / "promtool")


PROMTOOL = Install("promtool", "prometheus", _install_promtool)
