"""`./run build [BAZEL_FLAGS]`"""

from __future__ import annotations

from tools import bazel, toolchain


def programs(*flags: str) -> None:
    bazel.build(*flags, *(f"//{path.parent.name}:{path.name}" for path in toolchain.PROGRAMS))


def main(arguments: list[str]) -> int:
    toolchain.activate()
    programs(*arguments)
    return 0
