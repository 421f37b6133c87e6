"""`./run serve [FLAGS]`"""

from __future__ import annotations

from tools import toolchain
from tools.commands import build
from tools.commands.exec import replace_process


def main(arguments: list[str]) -> int:
    toolchain.activate()
    build.programs()  # The CLI too, since it is what a user runs next.
    replace_process([str(toolchain.DAEMON), *arguments])
