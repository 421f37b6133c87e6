"""`./run bench doors`"""

from __future__ import annotations

import argparse

from bench.core import measure
from bench.doors import calls, commands
from bench.doors.row import HEADER, Row
from bench.papers.probe import Probe
from bench.service import programs
from tools import bazel
from tools.cache import ROOT

DOORS = ("grpc", "cli")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="./run bench doors",
        description="Ranks each feature by its distance from a peer or a floor, the worst first.",
    )
    parser.add_argument("--door", choices=DOORS)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args(arguments)
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    programs.build_ours()

    rows: list[Row] = []
    if options.door != "cli":
        programs.ghz()
        bazel.output("build", "//bench/papers:worker")
        with measure.spawn([ROOT / "bazel-bin/bench/papers/worker"]) as worker:
            rows += calls.rows(Probe(worker), options.rounds)
    if options.door != "grpc":
        rows += commands.rows(options.rounds)
    print(HEADER, *sorted(rows, key=lambda row: -row.distance), sep="\n")
    return 0
