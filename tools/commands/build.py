"""`./run build [BAZEL_FLAGS]`"""

from __future__ import annotations

import subprocess

from tools import toolchain
from tools.cache import ROOT


def targets(*arguments: str) -> None:
    subprocess.run(["bazel", "build", *arguments], cwd=ROOT, check=True)


def programs(*flags: str) -> None:
    """Builds what is shipped: all but the tests of the packages that hold a program."""
    packages = sorted({f"//{folder.name}:all" for folder in toolchain.PROGRAMS.values()})
    query = f"kind(cc_binary, {' + '.join(packages)})"
    found = subprocess.run(["bazel", "query", query], cwd=ROOT, check=True, capture_output=True)
    targets(*flags, *found.stdout.decode().split())


def main(arguments: list[str]) -> int:
    toolchain.activate()
    programs(*arguments)
    return 0
