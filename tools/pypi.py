"""Installs packages from PyPI, even where the system's Python has no pip."""

from __future__ import annotations

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import apt
from tools.cache import Install


def package(name: str, requirement: str, *pip_flags: str) -> Install:
    """A folder to put on PYTHONPATH."""

    def fill(destination: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            pip = [sys.executable, "-m", "pip"]
            if importlib.util.find_spec("pip") is None:
                apt.unpack_binary("python3-pip-whl", Path(folder))
                (wheel,) = Path(folder).rglob("pip-*.whl")
                pip = [sys.executable, str(wheel / "pip")]
            flags = ["--only-binary=:all:", f"--target={destination}", *pip_flags]
            subprocess.run([*pip, "install", *flags, requirement], capture_output=True, check=True)

    return Install(name, requirement, fill)
