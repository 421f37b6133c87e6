"""How Bazel compiles each C++ file, as arguments for clang to use from the checkout's root."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools import bazel, toolchain
from tools.cache import ROOT

# What bears on the meaning of a file. The rest is about warnings, outputs and gcc's optimiser.
_FLAG = re.compile(r"-(D|U|I|O|m|std=|fno-exceptions|fno-rtti)")
_FLAG_WITH_PATH = ("-iquote", "-isystem", "-include")


@dataclass(frozen=True)
class Compilation:
    source: Path
    flags: tuple[str, ...]


def _clang_flags(arguments: list[str], folders: dict[str, str]) -> list[str]:
    flags = []
    for flag, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if flag in _FLAG_WITH_PATH:
            top = following.partition("/")[0]
            flags += [flag, folders.get(top, top) + following.removeprefix(top)]
        elif _FLAG.match(flag):
            flags.append(flag)
    return flags


def compilations(top_folders: set[str], output_base: str) -> list[Compilation]:
    """Those of the targets under `top_folders`. Also makes the generated headers they include."""
    targets = [f"//{folder}/..." for folder in sorted(top_folders)]
    manual = "--build_manual_tests"  # It adds manual targets of every kind, such as the fuzzers.
    bazel.output("build", manual, "--output_groups=compilation_prerequisites_INTERNAL_", *targets)
    query = f"mnemonic(CppCompile, {' + '.join(targets)})"
    form = ("--output=jsonproto", "--noinclude_artifacts")
    graph = json.loads(bazel.output("aquery", manual, *form, query))

    common = toolchain.clang_flags()
    folders = {
        "external": f"{output_base}/external",
        "bazel-out": bazel.output("info", "output_path"),
    }
    found = []
    for action in graph.get("actions", []):
        arguments = action["arguments"]
        source = Path(arguments[arguments.index("-c") + 1])
        if source.parts[0] not in folders:
            found.append(Compilation(source, (*common, *_clang_flags(arguments, folders))))
    return list(dict.fromkeys(found))


def files_read(units: list[Compilation]) -> dict[Compilation, list[str]]:
    """Each one's source, and all that it includes. One that does not preprocess gets nothing."""
    clang = [str(toolchain.CONDA["clang"].path / "bin/clang++"), "--no-default-config"]
    commands = [
        {
            "directory": str(ROOT),
            "file": str(unit.source),
            "arguments": [*clang, *unit.flags, "-c", str(unit.source), "-o", str(number)],
        }
        for number, unit in enumerate(units)
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        json.dump(commands, database)
        database.flush()
        scan = ["clang-scan-deps", f"--compilation-database={database.name}"]
        rules = subprocess.run(scan, capture_output=True, text=True, check=False).stdout
    found: dict[Compilation, list[str]] = {unit: [] for unit in units}
    for rule in rules.replace("\\\n", "").splitlines():  # They are in make's syntax.
        number, *files = (word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", rule.strip()))
        found[units[int(number.rstrip(":"))]] = files
    return found
