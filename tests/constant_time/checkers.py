"""Runs a program whose secrets are tainted, under Valgrind or MemorySanitizer."""

import subprocess
from pathlib import Path

import pytest

from tools import toolchain
from tools.cache import ROOT

BUILT = ROOT / "bazel-bin"
HERE = BUILT / "tests/constant_time"
TARGETS = ["portable", "avx2", "avx512"]
AVX512_FLAGS = ["avx2", "bmi", "bmi2", "popcnt", "avx512f", "avx512dq", "avx512bw", "avx512vl"]
LEAK_STATUS = 9


def require_cpu(target):
    flag = {"portable": "sse2", "avx2": "avx2", "avx512": "avx512vl"}[target]
    if flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this CPU cannot run {target}")


def under_valgrind(program):
    return [
        "valgrind",
        "--quiet",
        f"--error-exitcode={LEAK_STATUS}",
        "--exit-on-first-error=yes",
        program,
    ]


def boringssl():
    """The compiler's arguments for the BoringSSL that Bazel built."""
    # Bazel's outputs lie two folders below the root in which it compiles.
    checkout = BUILT.resolve().parents[2] / "external/boringssl"
    return [
        f"-isystem{next(checkout.glob('**/include/openssl')).parent}",
        BUILT / "external/boringssl/libcrypto.a",
    ]


def under_memory_sanitizer(folder, sources):
    """Builds `sources` for AVX-512, and gives the command that runs them."""
    program = folder / "sanitized"
    subprocess.run(
        [
            *(
                "clang++",
                *toolchain.clang_flags(),
                "-std=c++20",
                "-O2",
                "-gline-tables-only",
                "-I.",
            ),
            *("-fsanitize=memory", "-fno-sanitize-memory-param-retval", "-DPQSIGN_TAINT_MSAN"),
            *("-DPQSIGN_TARGET=avx512", "-DPQSIGN_VECTOR_SIZE=64"),
            *(f"-m{flag}" for flag in AVX512_FLAGS),
            *(*sources, "-o", program),
        ],
        cwd=ROOT,
        check=True,
    )
    # It reads the other sanitizer's options too, and their exit status would win.
    return ["env", "--unset=UBSAN_OPTIONS", f"MSAN_OPTIONS=exitcode={LEAK_STATUS}", program]


def run(command, *arguments, stdin=b""):
    return subprocess.run([*command, *arguments], input=stdin, capture_output=True, timeout=600)
