"""What the systemd unit is checked with."""

from __future__ import annotations

import shutil
from functools import partial

from tools import apt
from tools.cache import Install

_SYSTEMD = Install("systemd", "systemd", partial(apt.unpack_with_dependencies, "systemd"))
_LIBRARIES = (
    "usr/lib/x86_64-linux-gnu/systemd",
    "usr/lib/x86_64-linux-gnu",
    "lib/x86_64-linux-gnu",
)


def analyze_command() -> list[str]:
    """Runs the system's systemd-analyze, or an unpacked one."""
    if installed := shutil.which("systemd-analyze"):
        return [installed]
    root = _SYSTEMD.ensure()
    path = ":".join(str(root / folder) for folder in _LIBRARIES)
    return ["env", f"LD_LIBRARY_PATH={path}", str(root / "usr/bin/systemd-analyze")]
