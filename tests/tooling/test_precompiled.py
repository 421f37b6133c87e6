"""Precompiled headers change nothing that clang-tidy finds."""

import os
import shutil
from pathlib import Path

from tools import toolchain
from tools.cache import ROOT
from tools.lint import clang_tidy, precompiled
from tools.lint.compilations import Compilation

STANDARD = precompiled.libraries_in(b'# 1 "/include/string" 1 3\n')
WITH_GTEST = precompiled.libraries_in(b'# 1 "/include/string" 1 3\n# 1 "/gtest/gtest.h" 1 3\n')

# Each finding needs the library's code: the recursion passes through it.
FAULTY = """
#include <algorithm>
#include <string>
#include <vector>
bool Walk(const std::vector<int>& all) {
  return std::any_of(all.begin(), all.end(), [&](int) { return Walk(all); });
}
bool Moved(std::string text, std::string copied) {
  const std::string taken = std::move(text);
  return text == taken && copied.size() == 0;
}
"""


def test_findings_are_the_same(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{toolchain.CONDA['clang'].ensure()}/bin", prepend=os.pathsep)
    shutil.copy(ROOT / ".clang-tidy", tmp_path)
    source = tmp_path / "faulty.cc"
    source.write_text(FAULTY)
    unit = Compilation(source, (*toolchain.clang_flags(), "-std=c++20", "-DPQSIGN_TARGET=any"))
    flags = precompiled.Group(STANDARD, [unit]).precompile(tmp_path / "libraries")
    assert flags

    found = clang_tidy.findings(unit, flags)
    assert found == clang_tidy.findings(unit, [])
    for check in ("no-recursion", "use-after-move", "unnecessary-value-param", "size-empty"):
        assert check in "".join(found)


def test_files_share_a_header_only_if_enough_do_and_their_flags_agree():
    def unit(name, *flags):
        return Compilation(Path(name), ("-O2", *flags))

    plain = [unit("a"), unit("b", "-isystem", "folder"), unit("c", "-DPQSIGN_TARGET=portable")]
    lone_test, vector = unit("test"), unit("vector", "-mavx2")
    libraries = dict.fromkeys([*plain, vector], STANDARD) | {lone_test: WITH_GTEST}
    assert precompiled.groups(libraries) == [
        precompiled.Group(STANDARD, [*plain, lone_test]),
        precompiled.Group((), [vector]),
    ]
