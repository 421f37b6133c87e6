"""Builds or installs every program that the benchmark runs, each on first use."""

from __future__ import annotations

import functools
import os
import subprocess
from pathlib import Path

from bench.core import contenders
from tools import bazel, toolchain
from tools.cache import ROOT, Install
from tools.commands import build

DAEMON, CLI, LOAD = toolchain.PROGRAMS
EMPTY_SERVER = ROOT / "bazel-bin/bench/service/empty_server"
GHZ = "github.com/bojand/ghz/cmd/ghz@v0.121.0"


def build_ours() -> None:
    toolchain.activate()
    build.programs("--noshow_progress", "--show_result=0", "--ui_event_filters=-info")
    bazel.output("build", "//bench/service:empty_server")


@functools.cache
def in_process() -> dict[str, list[str | Path]]:
    """The core benchmark's workers, by name: the back ends that this CPU runs, and the peers."""
    ours, peers = contenders.build()
    return ours | peers


def _go_install(name: str, package: str, sources: str = "") -> Path:
    def fill(folder: Path) -> None:
        prefix = contenders.COMPILERS.ensure()
        variables = {
            "CGO_ENABLED": "0",
            "GOBIN": str(folder),
            "GOCACHE": str(prefix / "go-build"),
            "GOROOT": str(prefix / "go"),
        }
        command: list[str | Path] = [prefix / "bin/go", "install", "-buildvcs=false", package]
        subprocess.run(command, cwd=Path(__file__).parent, env=os.environ | variables, check=True)

    recipe = str((contenders.COMPILERS.path, package, sources))
    return Install(f"bench-{name}", recipe, fill).ensure() / name


def ghz() -> Path:
    return _go_install("ghz", GHZ)


def vault_load() -> Path:
    source = Path(__file__).with_name("vault_load.go")
    return _go_install(source.stem, source.name, source.read_text())


def vault() -> Path:
    return toolchain.CONDA["vault"].ensure() / "bin/vault"
