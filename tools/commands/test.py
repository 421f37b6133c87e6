"""`./run test [--long [PART...]]`: runs tests of several kinds, and gives one count of all."""

from __future__ import annotations

import argparse
import os
import tempfile
from pathlib import Path

from tools import bazel, fuzz, sanitizers, toolchain
from tools.cache import ROOT
from tools.commands import build
from tools.suites import IN_PARALLEL, VECTORS, run_bazel, run_pytest
from tools.tally import Tally


def usual_tests(tally: Tally) -> None:
    run_bazel(tally, "//...")
    run_pytest(tally, *IN_PARALLEL)
    with tempfile.TemporaryDirectory() as corpora:
        fuzz.run(tally, Path(corpora), seconds=4)


def unit_tests_under_asan(tally: Tally) -> None:
    run_bazel(
        tally,
        "--config=asan",
        f"--test_filter=-{':'.join(sanitizers.LEFT_OUT_UNIT_TESTS)}",
        *("--", "//...", *(f"-{targets}" for targets in sanitizers.LEFT_OUT_TARGETS)),
    )
    left_out = sanitizers.LEFT_OUT_TARGETS | sanitizers.LEFT_OUT_UNIT_TESTS
    tally.skipped.update(f"{what}: {reason}" for what, reason in left_out.items())


def end_to_end_tests_under_asan(tally: Tally) -> None:
    build.programs()  # For the PKCS #11 module, whose hosts have no sanitizer.
    paths = (*toolchain.PROGRAMS, toolchain.PKCS11_HELPER)
    programs = [path.relative_to(ROOT / "bazel-bin") for path in paths]
    bazel.build("--config=asan", *(f"//{path.parent}:{path.name}" for path in programs))
    folders = [str(sanitizers.ASAN_BIN / program.parent) for program in programs]
    env = os.environ | {"PATH": os.pathsep.join([*folders, os.environ["PATH"]])}
    plug_in = ("-p", "tests.tooling.under_asan")
    run_pytest(tally, *IN_PARALLEL, *plug_in, "tests/e2e", "tests/fixtures", env=env)


def thread_tests_under_tsan(tally: Tally) -> None:
    run_bazel(tally, "--config=tsan", "--test_tag_filters=threads", "//...")


def long_fuzzing(tally: Tally) -> None:
    fuzz.run(tally, fuzz.CORPORA, seconds=600)


def long_python_tests(tally: Tally) -> None:
    build.programs()
    run_pytest(tally, "-m", "long")


LONG_PARTS = {
    "unit": unit_tests_under_asan,
    "e2e": end_to_end_tests_under_asan,
    "threads": thread_tests_under_tsan,
    "fuzz": long_fuzzing,
    "faults": long_python_tests,
}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="./run test", description=f"Runs the tests. {VECTORS}=DIR adds the public vectors."
    )
    parser.add_argument(
        "--long",
        nargs="*",
        choices=LONG_PARTS,
        metavar="PART",
        help=f"run the long tests instead: all, or some of {', '.join(LONG_PARTS)}",
    )
    long = parser.parse_args(arguments).long
    if vectors := os.environ.pop(VECTORS, None):
        if not Path(vectors).is_dir():
            parser.error(f"{VECTORS}={vectors} is not a folder")
        os.environ[VECTORS] = str(Path(vectors).resolve())
    toolchain.activate(toolchain.CONDA["python"], toolchain.CONDA["clang"], toolchain.QEMU)
    tally = Tally()
    for part in [usual_tests] if long is None else [LONG_PARTS[p] for p in long or LONG_PARTS]:
        part(tally)
    print(tally)
    return 1 if tally.failed else 0
