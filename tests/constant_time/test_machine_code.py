"""What the compiler made of the core."""

import re
import subprocess

import pytest

from checkers import BUILT, TARGETS

each_target = pytest.mark.parametrize("target", TARGETS)
each_folder = pytest.mark.parametrize("folder", ["core", "core/kem"])


def archive(folder, library):
    """The library named "api" is the folder's own."""
    name = folder.rpartition("/")[2] if library == "api" else library
    return BUILT / folder / f"lib{name}.a"


def disassemble(path):
    return subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", path], text=True)


def divisions(path):
    return re.findall(r"\t(?:v?i?div\w*)\s.*", disassemble(path))


@each_folder
@pytest.mark.parametrize("library", [*TARGETS, "api"])
def test_nothing_divides(folder, library):
    """A division's time depends on its operands, and neither taint checker reports one."""
    path = archive(folder, library)
    assert "\tret" in disassemble(path)
    assert divisions(path) == []


def test_a_division_would_be_seen():
    assert divisions(BUILT / "core/testing/libreference.a")


@each_folder
@each_target
def test_a_back_end_shares_no_code(folder, target):
    """The linker keeps one copy of a weak function, which any back end might then call."""
    listing = subprocess.check_output(["nm", archive(folder, target)], text=True)
    functions = re.findall(r" [TW] (.*)", listing)
    assert functions
    assert [name for name in functions if f"internal{len(target)}{target}" not in name] == []


@each_folder
@pytest.mark.parametrize(
    ("library", "registers"),
    [("api", set()), ("portable", set()), ("avx2", {"ymm"}), ("avx512", {"ymm", "zmm"})],
)
def test_wide_registers_stay_in_their_back_ends(folder, library, registers):
    # The API wipes zmm16 to zmm31, once it has seen that the CPU has them.
    code = re.sub(r"vpxord (%zmm\d+),\1,\1", "", disassemble(archive(folder, library)))
    assert set(re.findall(r"%([yz]mm)", code)) == registers
