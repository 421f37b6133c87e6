"""`./run build [BAZEL_FLAGS]`"""

from __future__ import annotations

from tools import bazel, toolchain
from tools.cache import ROOT


def programs(*flags: str) -> None:
    files = (*toolchain.PROGRAMS, toolchain.PKCS11_MODULE, toolchain.PKCS11_HELPER)
    paths = (file.relative_to(ROOT / "bazel-bin") for file in files)
    bazel.build(*flags, *(f"//{path.parent}:{path.name}" for path in paths))


def main(arguments: list[str]) -> int:
    toolchain.activate()
    programs(*arguments)
    return 0
