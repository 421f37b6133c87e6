"""`./run bench timing`."""

from __future__ import annotations

import argparse
import subprocess

from tools import bazel, toolchain
from tools.cache import ROOT

_BACKENDS = ("portable", "avx2", "avx512")
_LEAK = 10  # The threshold of the method's authors.


def _verdict(kernel: str, t: float) -> tuple[str, bool]:
    if kernel == "control":
        return ("leaks, as it should", True) if t > _LEAK else ("NOT CAUGHT", False)
    return ("LEAKS", False) if t > _LEAK else ("no leak seen", True)


def main(arguments: list[str]) -> int:
    argparse.ArgumentParser("./run bench timing").parse_args(arguments)
    toolchain.activate()
    bazel.build("//bench/timing:all")
    print(f"{'back end':10}{'kernel':25}{'t':>8}")
    passed = True
    for backend in _BACKENDS:
        output = subprocess.check_output([ROOT / "bazel-bin/bench/timing" / backend], text=True)
        if output.startswith("Skipped"):
            print(output, end="")
            continue
        for kernel, t in map(str.split, output.splitlines()):
            verdict, expected = _verdict(kernel, float(t))
            print(f"{backend:10}{kernel:25}{t:>8}  {verdict}")
            passed &= expected
    return 0 if passed else 1
