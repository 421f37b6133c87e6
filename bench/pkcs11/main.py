"""`./run bench pkcs11`"""

from __future__ import annotations

import argparse
import statistics
import subprocess

from bench.service import programs, servers
from tools import toolchain
from tools.cache import ROOT
from tools.commands import build

_PROGRAM = ROOT / "bazel-bin/bench/pkcs11/latency"
_SIZES = (32, 6 << 10, 65 << 10, 192 << 10, 193 << 10, 1 << 20)
_MOST_ADDED = 0.30


def _row(env: dict[str, str], size: int, rounds: int) -> str:
    command = [str(part) for part in (_PROGRAM, toolchain.PKCS11_MODULE, size, rounds)]
    lines = subprocess.check_output(command, env=env, text=True).splitlines()
    turns = [tuple(map(float, line.split())) for line in lines]
    direct, through = map(statistics.median, zip(*turns, strict=True))
    added = statistics.median(second / first for first, second in turns) - 1
    verdict = "met" if added <= _MOST_ADDED else "MISSED"
    return f"{size:9}{direct:10.0f}{through:10.0f}{added:+8.0%}  {verdict}"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="./run bench pkcs11", description="Measures C_Sign beside the client library's Sign."
    )
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args(arguments).rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    toolchain.activate()
    build.programs("--noshow_progress", "--show_result=0", "//bench/pkcs11:latency")

    print(f"ML-DSA-65, one caller. The target is to add at most {_MOST_ADDED:.0%}.\n")
    print(f"{'over':8}{'bytes':>9}{'Sign µs':>10}{'C_Sign µs':>10}{'added':>8}")
    with servers.daemon("auto") as daemon:
        daemon.run(programs.CLI, "key", "create", "bench")
        socket = f"unix:{daemon.home}/.local/state/pqsign/pqsignd.sock"
        for name, address in (("socket", socket), ("TLS", daemon.address)):
            env = {**daemon.env, "PQSIGN_ADDRESS": address}
            for size in _SIZES:
                print(f"{name:8}{_row(env, size, rounds)}", flush=True)
    return 0
