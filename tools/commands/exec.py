"""`./run exec CMD...`"""

from __future__ import annotations

import os
import signal
import sys
from typing import NoReturn

from tools import toolchain
from tools.commands import build


def replace_process(command: list[str]) -> NoReturn:
    """Becomes `command`, so that signals and the exit status pass straight through."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(command[0], command)


def main(arguments: list[str]) -> int:
    if not arguments:
        print("Usage: ./run exec CMD...", file=sys.stderr)
        return 2
    toolchain.activate(toolchain.CONDA["python"])
    program = arguments[0]
    if any(path.name == program and not path.exists() for path in toolchain.PROGRAMS):
        build.programs()
    try:
        replace_process(arguments)
    except FileNotFoundError:
        print(f"run: {program}: command not found", file=sys.stderr)
        return 127
