"""The linters that need nothing but a list of files."""

from __future__ import annotations

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.cache import CACHE, ROOT


def _interpreter(file: Path) -> str:
    """The last word of a script's #! line, for files with no suffix to go by."""
    if file.suffix:
        return ""
    first_line = (ROOT / file).read_bytes().partition(b"\n")[0].decode(errors="replace")
    return first_line.replace("/", " ").split()[-1] if first_line.startswith("#!") else ""


def is_cpp(file: Path) -> bool:
    return file.suffix in (".cc", ".h")


def _is_starlark(file: Path) -> bool:
    return file.suffix in (".bazel", ".bzl") or file.name == "WORKSPACE"


def _is_proto(file: Path) -> bool:
    return file.suffix == ".proto"


def _is_shell(file: Path) -> bool:
    return file.suffix == ".sh" or _interpreter(file) in ("sh", "bash")


def _is_python(file: Path) -> bool:
    return file.suffix == ".py" or _interpreter(file) == "python3"


def _is_typed_python(file: Path) -> bool:
    return _is_python(file) and file.parts[0] not in ("tests", "deploy")


def _is_dashboard_source(file: Path) -> bool:
    return _is_python(file) and file.parts[0] == "deploy"


@dataclass(frozen=True)
class Linter:
    name: str
    covers: Callable[[Path], bool]
    check: list[str]
    fix: list[str] | None = None
    file_prefix: str = ""

    def run(self, files: list[Path], fix: bool) -> bool:
        """Whether those of `files` that it covers pass, after any fixing."""
        arguments = [f"{self.file_prefix}{file}" for file in files if self.covers(file)]
        if not arguments:
            return True
        if fix and self.fix:
            subprocess.call([*self.fix, *arguments], cwd=ROOT)
        return subprocess.call([*self.check, *arguments], cwd=ROOT) == 0


LINTERS = (
    Linter(
        "clang-format", is_cpp, ["clang-format", "--dry-run", "-Werror"], ["clang-format", "-i"]
    ),
    Linter(
        "buildifier",
        _is_starlark,
        ["buildifier", "-mode=check", "-lint=warn"],
        ["buildifier", "-lint=fix"],
    ),
    Linter(
        "buf format",
        _is_proto,
        ["buf", "format", "--diff", "--exit-code"],
        ["buf", "format", "--write"],
        file_prefix="--path=",
    ),
    Linter("buf lint", _is_proto, ["buf", "lint"], file_prefix="--path="),
    Linter("shellcheck", _is_shell, ["shellcheck"]),
    Linter("ruff format", _is_python, ["ruff", "format", "-q", "--diff"], ["ruff", "format", "-q"]),
    Linter(
        "ruff check", _is_python, ["ruff", "check", "-q"], ["ruff", "check", "-q", "--fix-only"]
    ),
    Linter("mypy", _is_typed_python, ["mypy", f"--cache-dir={CACHE / 'mypy'}"]),
    Linter(
        "mypy, for the toolchain's Python",
        _is_dashboard_source,
        ["mypy", f"--cache-dir={CACHE / 'mypy'}", "--python-version=3.13"],
    ),
)
