"""`./run test`: Bazel's tests, then pytest over tests/, and one count of both."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlparse

from tools import toolchain
from tools.cache import ROOT
from tools.tally import Tally

VECTORS = "PQSIGN_VECTORS"
BAZEL_TESTS_FAILED = 3  # The exit status when everything built.


def run_bazel(tally: Tally, scratch: Path) -> None:
    events = scratch / "events.json"
    events.touch()
    flags = [
        "--keep_going",
        f"--test_env={VECTORS}",
        f"--build_event_json_file={events}",
        "--nocache_test_results",  # Results depend on the vectors and the CPU, unseen by Bazel.
    ]
    status = subprocess.call(["bazel", "test", *flags, "//..."], cwd=ROOT)
    for event in map(json.loads, events.read_text().splitlines()):
        if result := event.get("testResult"):
            reports = [
                Path(unquote(urlparse(output["uri"]).path))
                for output in result.get("testActionOutput", [])
                if output["name"] == "test.xml"
            ]
            tally.add(event["id"]["testResult"]["label"], result["status"] == "PASSED", reports)
    explained = status == BAZEL_TESTS_FAILED and bool(tally.failed)
    tally.add("the Bazel build", status == 0 or explained)


def run_pytest(tally: Tally, scratch: Path) -> None:
    report = scratch / "pytest.xml"
    command = ["pytest", "--continue-on-collection-errors", f"--junitxml={report}"]
    # A file stays in one process, so that its fixtures are made once.
    command += ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile"]
    tally.add("pytest", subprocess.call(command, cwd=ROOT) == 0, [report])


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="./run test", description=f"Runs every test. {VECTORS}=DIR adds the public vectors."
    )
    parser.parse_args(arguments)
    if vectors := os.environ.pop(VECTORS, None):
        if not Path(vectors).is_dir():
            parser.error(f"{VECTORS}={vectors} is not a folder")
        os.environ[VECTORS] = str(Path(vectors).resolve())
    toolchain.activate(toolchain.CONDA["python"], toolchain.CONDA["clang"], toolchain.QEMU)
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        run_bazel(tally, Path(scratch))
        run_pytest(tally, Path(scratch))
    print(tally)
    return 1 if tally.failed else 0
