"""`./run package`: a tarball that runs from any folder, with nothing but glibc."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from tools import toolchain
from tools.cache import ROOT
from tools.commands import build
from tools.package import binaries, licences

# With these, the same files give the same archive, whoever makes it and whenever.
TAR_FLAGS = (
    "--sort=name",
    "--mtime=2000-01-01 00:00Z",
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "--mode=u+w,go-w,a+rX",
)


def write_archive(output: Path) -> Path:
    """Packages the programs as they were last built."""
    version = subprocess.check_output([toolchain.DAEMON, "--version"], text=True).split()[1]
    name = f"pqsign-{version.partition('+')[0]}-linux-x86_64"
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        tree = Path(scratch, name)
        tree.mkdir()
        binaries.copy_to(tree)
        licences.copy_to(tree / "licenses")
        shutil.copyfile(ROOT / "LICENSE", tree / "LICENSE")
        shutil.copytree(ROOT / "proto", tree / "proto", ignore=shutil.ignore_patterns("*.bazel"))
        shutil.copytree(ROOT / "deploy/systemd", tree / "systemd")
        archive = Path(scratch, f"{name}.tar.gz")
        subprocess.run(["tar", *TAR_FLAGS, "-czf", archive.name, name], cwd=scratch, check=True)
        return archive.replace(output / archive.name)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./run package", description="Makes the tarball.")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="DIR")
    options = parser.parse_args(arguments)
    toolchain.activate(toolchain.CONDA["package"])
    build.programs()
    print(write_archive(options.output))
    return 0
