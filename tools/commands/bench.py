"""`./run bench [NAME [FLAGS]]`, where NAME is a folder of bench/ that has a main.py."""

from __future__ import annotations

import importlib
import subprocess
import sys

from tools.cache import ROOT


def main(arguments: list[str]) -> int:
    names = sorted(file.parent.name for file in ROOT.glob("bench/*/main.py"))
    if not arguments:
        # A process for each, since a benchmark may pin itself to a core.
        statuses = [subprocess.call([sys.executable, ROOT / "run", "bench", n]) for n in names]
        return int(any(statuses))
    name, *flags = arguments
    if name not in names:
        print(f"Usage: ./run bench [{'|'.join(names)} [FLAGS]]", file=sys.stderr)
        return 0 if name in ("-h", "--help") else 2
    status: int = importlib.import_module(f"bench.{name}.main").main(flags)
    return status
