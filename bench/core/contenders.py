"""Builds each contender's worker, and gives the command that starts it."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from bench.core import measure
from bench.core.cases import AWS_LC, CIRCL, DEFAULT_ALGORITHM, OPENSSL
from tools import bazel, toolchain
from tools.cache import ROOT, Install

HERE = Path(__file__).parent
BUILT = ROOT / "bazel-bin/bench/core"
COMPILERS = toolchain.CONDA["peers"]


def _inputs() -> Path:
    scripts = [HERE / "inputs.py", HERE / "kem_inputs.py"]

    def fill(folder: Path) -> None:
        python = toolchain.CONDA["python"].ensure() / "bin/python"
        for script in scripts:
            subprocess.run([python, script, folder], check=True)

    return Install("bench-inputs", "".join(map(Path.read_text, scripts)), fill).ensure()


def _peer(name: str, command: list[str], output: str, variables: dict[str, str]) -> Path:
    """Builds the worker in the folder `name`, once for each state of its sources."""
    sources = sorted(file for file in (HERE / name).rglob("*") if file.is_file())
    recipe = str((COMPILERS.path, command, variables, [file.read_text() for file in sources]))

    def fill(folder: Path) -> None:
        toolchain.activate(COMPILERS)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            shutil.copytree(HERE / name, scratch, dirs_exist_ok=True)
            subprocess.run(command, cwd=scratch, env={**os.environ, **variables}, check=True)
            shutil.move(Path(scratch, output), folder / "worker")

    return Install(f"bench-{name}", recipe, fill).ensure() / "worker"


def _aws_lc_rs() -> Path:
    variables = dict.fromkeys(
        ("CC", "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER"), str(toolchain.GCC)
    )
    command = ["cargo", "build", "--release", "--quiet", "--target-dir=target"]
    return _peer("aws_lc_rs", command, "target/release/worker", variables)


def _circl(avx2: bool, inputs: Path) -> Path:
    """The fastest of a few link orders, since an unlucky one slows CIRCL by a fifth or more."""
    variables = {
        "CGO_ENABLED": "0",
        "GOAMD64": "v3" if avx2 else "v1",  # v3 speeds up its scalar Keccak.
        "GOCACHE": str(COMPILERS.path / "go-build"),
        "GOROOT": str(COMPILERS.path / "go"),
    }
    command = ["go", "build", "-mod=mod", "-buildvcs=false", "-trimpath"]
    builds = [
        str(_peer("circl", [*command, f"-ldflags=-randlayout={seed}"], "worker", variables))
        for seed in range(3)
    ]
    entries = [measure.Entry(build, "verify") for build in builds]
    with measure.start({build: [build, inputs] for build in builds}) as workers:
        times = measure.alternate(workers, DEFAULT_ALGORITHM, entries, rounds=5)
    return Path(min(entries, key=lambda entry: median(times[entry])).contender)


def build() -> tuple[dict[str, list[str | Path]], dict[str, list[str | Path]]]:
    """The commands of our back ends that this CPU runs, and those of the peers, by name."""
    toolchain.activate()
    bazel.output("build", "//bench/core:all")
    ours = BUILT / "pqsign_worker"
    backends = subprocess.check_output([ours], text=True).split()
    inputs = _inputs()
    peers = {
        AWS_LC: _aws_lc_rs(),
        CIRCL: _circl("avx2" in backends, inputs),
        OPENSSL: BUILT / "openssl_worker",
    }
    return (
        {backend: [ours, backend, inputs] for backend in backends},
        {name: [worker, inputs] for name, worker in peers.items()},
    )
