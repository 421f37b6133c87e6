"""How Bazel compiles each C++ file, as arguments for clang to use from the checkout's root."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from tools import bazel, toolchain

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
    bazel.output("build", "--output_groups=compilation_prerequisites_INTERNAL_", *targets)
    query = f"mnemonic(CppCompile, {' + '.join(targets)})"
    graph = json.loads(bazel.output("aquery", "--output=jsonproto", "--noinclude_artifacts", query))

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
