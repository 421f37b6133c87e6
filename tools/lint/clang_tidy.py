"""Runs clang-tidy, skipping each compilation that has passed before with the same inputs."""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import bazel, toolchain
from tools.cache import CACHE, ROOT
from tools.lint.compilations import Compilation, compilations
from tools.lint.linters import is_cpp

_PASSED = CACHE / "clang-tidy-passed"
_START_OF_FINDING = re.compile(r"(?m)^(?=\S+:\d+:\d+: (?:error|warning): )")


def _fingerprint(unit: Compilation, output_base: str) -> str:
    # This form of preprocessing keeps comments and macros, which clang-tidy reads too.
    command = ["clang++", "-E", "-frewrite-includes", *unit.flags, str(unit.source)]
    text = subprocess.run(command, cwd=ROOT, capture_output=True, check=False).stdout
    configs = [ROOT / folder / ".clang-tidy" for folder in unit.source.parents]
    inputs = [
        str((toolchain.CONDA["clang"].path, command)).encode(),
        *(config.read_bytes() for config in configs if config.exists()),
        text,
    ]
    # Without Bazel's folder, whose name differs in each clone.
    return hashlib.sha256(b"\0".join(inputs).replace(output_base.encode(), b"")).hexdigest()


def _findings(unit: Compilation, output_base: str) -> list[str]:
    marker = _PASSED / _fingerprint(unit, output_base)
    if marker.exists():
        return []
    command = ["clang-tidy", "--quiet", str(unit.source), "--", *unit.flags]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        marker.touch()
        return []
    findings = list(filter(None, _START_OF_FINDING.split(result.stdout)))
    return findings or [f"{unit.source}: clang-tidy failed\n{result.stderr}"]


def _covering(file: Path, units: list[Compilation]) -> list[Compilation]:
    """A source's own compilations. For a header, those of the nearest folder that has any."""
    if file.suffix != ".h":
        return [unit for unit in units if unit.source == file]
    by_folder = ([unit for unit in units if unit.source.parent == up] for up in file.parents)
    return next(filter(None, by_folder), [])


def run(files: list[Path]) -> bool:
    """Whether the C++ among `files` passes."""
    files = list(filter(is_cpp, files))
    if not files:
        return True
    output_base = bazel.output("info", "output_base")
    known = compilations({file.parts[0] for file in files}, output_base)
    covering = {file: _covering(file, known) for file in files}
    reported = {f"{file}: no Bazel target compiles it\n" for file in files if not covering[file]}
    print(*sorted(reported), sep="", end="", flush=True)

    _PASSED.mkdir(exist_ok=True)
    units = dict.fromkeys(unit for units in covering.values() for unit in units)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(lambda unit: _findings(unit, output_base), units):
            # A header's findings come up in each file that includes it.
            print(*(new for new in findings if new not in reported), sep="", end="", flush=True)
            reported.update(findings)
    return not reported
