"""`./run bench papers`"""

from __future__ import annotations

import argparse

from bench.core import measure
from bench.papers import comparisons, targets
from bench.papers.probe import Probe
from tools import bazel, toolchain
from tools.cache import ROOT

SECTIONS = {
    "sizes": comparisons.sizes,
    "repetitions": comparisons.repetitions_and_lengths,
    "memory": comparisons.memory,
    "savings": comparisons.savings,
    "targets": targets.show,
}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="./run bench papers",
        description="Sets our results beside the papers' tables. See docs/papers.md.",
    )
    parser.add_argument("--only", action="extend", nargs="+", choices=SECTIONS)
    options = parser.parse_args(arguments)

    toolchain.activate()
    bazel.output("build", "//bench/papers:worker")
    print("Each ± is the half-width of a 95% confidence interval.")
    with measure.start({"worker": [ROOT / "bazel-bin/bench/papers/worker"]}) as workers:
        probe = Probe(workers["worker"])
        for name in options.only or SECTIONS:
            SECTIONS[name](probe)
    return 0
