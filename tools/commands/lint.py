"""`./run lint [--fix] [PATH...]`"""

from __future__ import annotations

import argparse
import subprocess
from pathlib import Path

from tools import monitoring, toolchain
from tools.cache import ROOT
from tools.lint import clang_tidy
from tools.lint.linters import LINTERS


def files_under(path: Path) -> list[Path]:
    """The files that git tracks or would track, relative to the checkout's root."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    listing = subprocess.check_output([*command, path.resolve()], cwd=ROOT, text=True)
    return [Path(name) for name in listing.split("\0") if (ROOT / name).is_file()]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run lint", description="Checks format and style.")
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], metavar="PATH")
    parser.add_argument(
        "--fix", action="store_true", help="format first, and leave out clang-tidy, which is slow"
    )
    options = parser.parse_args(arguments)
    files: set[Path] = set()
    for path in options.paths:
        files.update(files_under(path) or parser.error(f"no file to lint at {path}"))

    toolchain.activate(toolchain.CONDA["lint"], toolchain.CONDA["clang"])
    monitoring.use_grafana_sdk()  # For its types.
    failed = [linter.name for linter in LINTERS if not linter.run(sorted(files), options.fix)]
    if not options.fix and not clang_tidy.run(sorted(files)):
        failed.append("clang-tidy")
    print(f"Lint failed: {', '.join(failed)}" if failed else "Lint passed")
    return 1 if failed else 0
