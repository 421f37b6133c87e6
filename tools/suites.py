"""Runs Bazel's tests or pytest, and adds the results to a tally."""

from __future__ import annotations

import json
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlparse

from tools.cache import ROOT
from tools.tally import Tally

VECTORS = "PQSIGN_VECTORS"
BAZEL_TESTS_FAILED = 3  # The exit status when everything built.
# A file stays in one process, so that its fixtures are made once.
IN_PARALLEL = ("--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile")


def run_bazel(tally: Tally, *arguments: str) -> None:
    with tempfile.NamedTemporaryFile("r") as scratch:
        flags = [
            "--keep_going",
            f"--test_env={VECTORS}",
            f"--build_event_json_file={scratch.name}",
            "--nocache_test_results",  # Results depend on the vectors and the CPU, unseen by Bazel.
        ]
        status = subprocess.call(["bazel", "test", *flags, *arguments], cwd=ROOT)
        events = Path(scratch.name).read_text().splitlines()
    failures = len(tally.failed)
    for event in map(json.loads, events):
        if result := event.get("testResult"):
            reports = [
                Path(unquote(urlparse(output["uri"]).path))
                for output in result.get("testActionOutput", [])
                if output["name"] == "test.xml"
            ]
            tally.add(event["id"]["testResult"]["label"], result["status"] == "PASSED", reports)
    explained = status == BAZEL_TESTS_FAILED and len(tally.failed) > failures
    tally.add("the Bazel build", status == 0 or explained)


def run_pytest(tally: Tally, *arguments: str, env: dict[str, str] | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "pytest.xml")
        command = ["pytest", "--continue-on-collection-errors", f"--junitxml={report}", *arguments]
        tally.add("pytest", subprocess.call(command, cwd=ROOT, env=env) == 0, [report])
