"""The ways in which clang-tidy is spared work change nothing that it finds."""

import os
import shutil
from pathlib import Path

import pytest

from tools import toolchain
from tools.cache import ROOT
from tools.lint import clang_tidy, precompiled
from tools.lint.compilations import Compilation, files_read

STANDARD = precompiled.libraries_in(["/include/string"])
WITH_GTEST = precompiled.libraries_in(["/include/string", "/include/gtest/gtest.h"])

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


@pytest.fixture(autouse=True)
def clang(monkeypatch):
    monkeypatch.setenv("PATH", f"{toolchain.CONDA['clang'].ensure()}/bin", prepend=os.pathsep)


def test_each_compilation_has_its_own_list_of_files(tmp_path):
    source, header = tmp_path / "a.cc", tmp_path / "b c.h"
    source.write_text('#ifdef B\n#include "b c.h"\n#elif defined(C)\n#include "absent.h"\n#endif\n')
    header.touch()
    units = [Compilation(source, ("-nostdinc", f"-D{macro}")) for macro in "ABC"]
    assert list(files_read(units).values()) == [[str(source)], [str(source), str(header)], []]


def test_findings_are_the_same(tmp_path):
    shutil.copy(ROOT / ".clang-tidy", tmp_path)
    source = tmp_path / "faulty.cc"
    source.write_text(FAULTY)
    unit = Compilation(source, (*toolchain.clang_flags(), "-std=c++20", "-DPQSIGN_TARGET=any"))
    flags = precompiled.Group(STANDARD, [unit]).precompile(tmp_path / "libraries")
    assert flags

    def findings(flags):
        """Without their notes: an example of a cycle may begin anywhere on it."""
        lines = (finding.splitlines()[0] for finding in clang_tidy.findings(unit, flags))
        return sorted(line for line in lines if line.startswith(str(source)))

    found = findings(flags)
    assert found == findings([])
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
