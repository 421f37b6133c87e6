"""Parses the libraries' headers once for many compilations.

That is most of clang-tidy's work, and it reports nothing in them. Our own headers are never
precompiled. Some checks walk all that is, so a file gets only the libraries that it includes.
"""

from __future__ import annotations

import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tools.cache import ROOT
from tools.lint.compilations import Compilation

# A file that includes the first header of a row gets the whole row. The later a row, the sooner
# it is given up when too few files share it.
_LIBRARIES = (
    ("string", "algorithm", "array", "memory", "optional", "span", "vector"),
    (
        "absl/status/status.h",
        "absl/status/status_macros.h",
        "absl/status/statusor.h",
        "absl/strings/str_cat.h",
        "chrono",
        "filesystem",
    ),
    ("google/protobuf/message_lite.h", "google/protobuf/message.h", "grpcpp/grpcpp.h"),
    ("gtest/gtest.h",),
    ("nlohmann/json.hpp",),
    ("CLI/CLI.hpp",),
)
_FEWEST_USERS = 3  # Precompiling costs about what two files save.

Rows = tuple[tuple[str, ...], ...]


def libraries_in(files: list[str]) -> Rows:
    return tuple(row for row in _LIBRARIES if any(file.endswith(f"/{row[0]}") for file in files))


@dataclass(frozen=True)
class Group:
    """Compilations that can share one precompiled header."""

    rows: Rows
    units: list[Compilation]

    def precompile(self, stem: Path) -> list[str]:
        """Returns the flags that use the result."""
        if not self.rows:
            return []
        header, output = stem.with_suffix(".h"), stem.with_suffix(".pch")
        header.write_text("".join(f"#include <{name}>\n" for row in self.rows for name in row))
        command = ["clang++", "--no-default-config", *_without_our_macros(self.units[0].flags)]
        command += ["-fpch-instantiate-templates", "-xc++-header", str(header), f"-o{output}"]
        subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
        return ["-include-pch", str(output)]


def _without_our_macros(flags: tuple[str, ...]) -> list[str]:
    return [flag for flag in flags if not flag.startswith("-DPQSIGN_")]


def _dialect(unit: Compilation) -> tuple[str, ...]:
    """The flags on which a precompiled header and its users must agree."""
    flags = _without_our_macros(unit.flags)
    return tuple(sorted({flag for flag in flags if flag[0] == "-" and flag[1] not in "iI"}))


def groups(libraries: dict[Compilation, Rows]) -> list[Group]:
    waiting = defaultdict(list)
    for unit, rows in libraries.items():
        waiting[rows, _dialect(unit)].append(unit)
    found = []
    while waiting:
        rows, dialect = max(waiting, key=lambda key: len(key[0]))
        units = waiting.pop((rows, dialect))
        if rows and len(units) < _FEWEST_USERS:
            waiting[rows[:-1], dialect] += units
        else:
            found.append(Group(rows, units))
    return found
