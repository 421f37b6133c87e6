"""Calls to Bazel, once the toolchain is active."""

from __future__ import annotations

import subprocess

from tools.cache import ROOT


def build(*arguments: str) -> None:
    subprocess.run(["bazel", "build", *arguments], cwd=ROOT, check=True)


def output(*arguments: str) -> str:
    """What a Bazel command prints. Its progress is shown only if it fails."""
    result = subprocess.run(["bazel", *arguments], cwd=ROOT, check=True, capture_output=True)
    return result.stdout.decode().strip()
