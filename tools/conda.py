"""Makes conda-forge environments from the lists in tools/pins/, with py-rattler."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from tools import pypi
from tools.cache import ROOT, Install

PINS = ROOT / "tools" / "pins"
RATTLER = pypi.package("rattler", "py-rattler==0.30.0")


def environment(name: str) -> Install:
    """The environment that tools/pins/NAME.txt lists."""
    lines = (PINS / f"{name}.txt").read_text().splitlines()
    pins = sorted(filter(None, (line.partition("#")[0].strip() for line in lines)))

    def fill(prefix: Path) -> None:
        rattler = RATTLER.ensure()
        subprocess.run(
            [sys.executable, "-m", "tools.conda_install", prefix, *pins],
            cwd=ROOT,
            env={**os.environ, "PYTHONPATH": str(rattler)},
            check=True,
        )

    return Install(name, "\n".join(pins), fill)
