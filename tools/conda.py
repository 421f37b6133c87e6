"""Makes conda-forge environments from the lists in tools/pins/, with py-rattler."""

from __future__ import annotations

import importlib.util
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import apt
from tools.cache import ROOT, Install

PINS = ROOT / "tools" / "pins"
RATTLER = "py-rattler==0.30.0"


def _install_rattler(destination: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip"]
        if importlib.util.find_spec("pip") is None:
            apt.unpack_binary("python3-pip-whl", Path(folder))
            (wheel,) = Path(folder).rglob("pip-*.whl")
            pip = [sys.executable, str(wheel / "pip")]
        subprocess.run(
            [*pip, "install", "--only-binary=:all:", "--target", destination, RATTLER],
            capture_output=True,
            check=True,
        )


def environment(name: str) -> Install:
    """The environment that tools/pins/NAME.txt lists."""
    lines = (PINS / f"{name}.txt").read_text().splitlines()
    pins = sorted(filter(None, (line.partition("#")[0].strip() for line in lines)))

    def fill(prefix: Path) -> None:
        rattler = Install("rattler", RATTLER, _install_rattler).ensure()
        subprocess.run(
            [sys.executable, "-m", "tools.conda_install", prefix, *pins],
            cwd=ROOT,
            env={**os.environ, "PYTHONPATH": str(rattler)},
            check=True,
        )

    return Install(name, "\n".join(pins), fill)
