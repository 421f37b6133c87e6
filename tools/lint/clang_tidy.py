"""Runs clang-tidy, skipping each compilation that has passed before with the same inputs."""

from __future__ import annotations

import functools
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
from tools.lint.compilations import Compilation, compilations, files_read
from tools.lint.linters import is_cpp

_PASSED = CACHE / "clang-tidy-passed"
_START_OF_FINDING = re.compile(r"(?m)^(?=\S+:\d+:\d+: (?:error|warning): )")


@functools.cache
def _digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def _marker(unit: Compilation, files: list[str], output_base: str) -> Path:
    """The file that exists if these inputs have passed."""
    configs = [ROOT / folder / ".clang-tidy" for folder in unit.source.parents]
    inputs = [*files, *(str(config) for config in configs if config.exists())]
    text = str((toolchain.CONDA["clang"].path, unit, [(file, _digest(file)) for file in inputs]))
    # Without the folders whose names differ in each clone.
    text = text.replace(output_base, "").replace(f"{ROOT}/", "")
    return _PASSED / hashlib.sha256(text.encode()).hexdigest()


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
    read = files_read(units)
    markers = {unit: _marker(unit, read[unit], output_base) for unit in units}
    due = [unit for unit in units if not markers[unit].exists()]
    groups = precompiled.groups({unit: precompiled.libraries_in(read[unit]) for unit in due})
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cores) as pool:
        made = pool.map(lambda n: groups[n].precompile(Path(scratch, str(n))), range(len(groups)))
        flags = {u: more for group, more in zip(groups, made, strict=True) for u in group.units}
        for unit, found in zip(flags, pool.map(findings, flags, flags.values()), strict=True):
            if read[unit] and not found:
                markers[unit].touch()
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
