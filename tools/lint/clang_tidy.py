"""Runs clang-tidy, skipping each compilation that has passed before with the same inputs."""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import bazel, toolchain
from tools.cache import CACHE, ROOT
from tools.lint import precompiled
from tools.lint.compilations import Compilation, compilations
from tools.lint.linters import is_cpp

_PASSED = CACHE / "clang-tidy-passed"
_START_OF_FINDING = re.compile(r"(?m)^(?=\S+:\d+:\d+: (?:error|warning): )")


def _survey(unit: Compilation, output_base: str) -> tuple[Path, precompiled.Rows]:
    """The file that exists if these inputs have passed, and the libraries that they include."""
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
    fingerprint = hashlib.sha256(b"\0".join(inputs).replace(output_base.encode(), b""))
    return _PASSED / fingerprint.hexdigest(), precompiled.libraries_in(text)


def findings(unit: Compilation, more_flags: list[str]) -> list[str]:
    command = ["clang-tidy", "--quiet", str(unit.source), "--", *unit.flags, *more_flags]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return []
    found = list(filter(None, _START_OF_FINDING.split(result.stdout)))
    return found or [f"{unit.source}: clang-tidy failed\n{result.stderr}"]


def _check(units: list[Compilation], output_base: str) -> Iterator[list[str]]:
    """The findings of each unit that has not passed before."""
    _PASSED.mkdir(exist_ok=True)
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cores) as pool:
        surveys = pool.map(lambda unit: _survey(unit, output_base), units)
        due = {
            u: survey for u, survey in zip(units, surveys, strict=True) if not survey[0].exists()
        }
        groups = precompiled.groups({unit: rows for unit, (_, rows) in due.items()})
        made = pool.map(lambda n: groups[n].precompile(Path(scratch, str(n))), range(len(groups)))
        flags = {u: more for group, more in zip(groups, made, strict=True) for u in group.units}
        for unit, found in zip(flags, pool.map(findings, flags, flags.values()), strict=True):
            if not found:
                due[unit][0].touch()
            yield found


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

    units = dict.fromkeys(unit for units in covering.values() for unit in units)
    for found in _check(list(units), output_base):
        # A header's findings come up in each file that includes it.
        print(*(new for new in found if new not in reported), sep="", end="", flush=True)
        reported.update(found)
    return not reported
