"""`./run bench [NAME [FLAGS]]`, where NAME is a folder of bench/ that has a main.py."""

from __future__ import annotations

import importlib
import sys

from tools.cache import ROOT


def main(arguments: list[str]) -> int:
    names = sorted(file.parent.name for file in ROOT.glob("bench/*/main.py"))
    if not arguments:
        return max(main([name]) for name in names)
    name, *flags = arguments
    if name not in names:
        print(f"Usage: ./run bench [{'|'.join(names)} [FLAGS]]", file=sys.stderr)
        return 0 if name in ("-h", "--help") else 2
    status: int = importlib.import_module(f"bench.{name}.main").main(flags)
    return status
