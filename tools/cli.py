"""The commands of `./run`."""

from __future__ import annotations

import importlib
import shlex
import subprocess
import sys

# Each is the `main` of a module in tools/commands/, imported only when it is run.
COMMANDS = {
    "serve": "[FLAGS]      build and start the daemon",
    "build": "             build the programs into bazel-bin/",
    "test": "[--long]     build and run the tests (PQSIGN_VECTORS=DIR adds public vectors)",
    "exec": "CMD...       run CMD with the programs and the toolchain on PATH",
    "lint": "[PATH...]    check format and style (--fix formats)",
    "bench": "[NAME]       run one benchmark, or all",
    "package": "             make a relocatable tarball in dist/",
    "dashboards": "             generate the Grafana dashboards' JSON",
}
USAGE = "Usage: ./run COMMAND\n\n" + "\n".join(f"  {k:11}{v}" for k, v in COMMANDS.items())


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if not arguments or arguments[0] not in COMMANDS:
        print(USAGE, file=sys.stderr)
        return 2
    try:
        status: int = importlib.import_module(f"tools.commands.{arguments[0]}").main(arguments[1:])
    except subprocess.CalledProcessError as error:
        sys.stderr.buffer.write(error.stderr or b"")
        print(f"run: failed: {shlex.join(map(str, error.cmd))}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"run: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status
