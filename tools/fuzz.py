"""Builds and runs the libFuzzer targets in tests/fuzz/."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.cache import CACHE, ROOT
from tools.sanitizers import ASAN_BIN
from tools.tally import Tally

PROGRAMS = ("parsers", "daemon")
CORPORA = CACHE / "fuzz-corpora"
FAULTS = CACHE / "fuzz-faults"


def _fuzz(program: Path, target: str, corpus: Path, seconds: int) -> bool:
    corpus.mkdir(parents=True, exist_ok=True)
    command: list[str | Path] = [program, f"--target={target}", f"--seeds={corpus}", corpus]
    command += [f"-max_total_time={seconds}", f"-artifact_prefix={FAULTS}/{target}-"]
    if program.name == "daemon":  # It takes too few inputs to lengthen them little by little.
        command += ["-len_control=0"]
    # Leaks are still found at exit. Looking after each input would stop the daemon's threads.
    command += ["-timeout=60", "-detect_leaks=0", "-print_funcs=0", "-print_final_stats=1"]
    with tempfile.TemporaryDirectory() as scratch:  # A crash leaves its files behind.
        result = subprocess.run(
            command,
            env=os.environ | {"TMPDIR": scratch},
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )
    runs = re.search(r"number_of_executed_units: (\d+)", result.stderr)
    if result.returncode == 0 and runs:
        print(f"Fuzzed {target} with {runs[1]} inputs in {seconds} s", flush=True)
        return True
    report = re.sub(r"(?m)^#\d+\t.*\n", "", result.stderr)  # Without the lines of progress.
    print(f"{report}To repeat it: ./run exec {program} --target={target} FILE", flush=True)
    return False


def run(tally: Tally, corpora: Path, seconds: int) -> None:
    """Runs each target for `seconds`, from its seeds and whatever `corpora` holds for it."""
    build = ["bazel", "build", "--config=asan", *(f"//tests/fuzz:{name}" for name in PROGRAMS)]
    if subprocess.call(build, cwd=ROOT) != 0:
        tally.count("the fuzzers' build", succeeded=False)
        return
    FAULTS.mkdir(exist_ok=True)
    programs = {
        target: program
        for program in (ASAN_BIN / "tests/fuzz" / name for name in PROGRAMS)
        for target in subprocess.check_output([program], text=True).split()
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = pool.map(lambda t: _fuzz(programs[t], t, corpora / t, seconds), programs)
        for target, succeeded in zip(programs, outcomes, strict=True):
            tally.count(f"fuzzing {target}", succeeded)
