"""How programs run under the sanitizers, and which tests cannot. .bazelrc says how they build."""

from __future__ import annotations

from tools.cache import ROOT

ASAN_BIN = ROOT / "bazel-asan-bin"

# No test expects this exit status, so none can take a report for a refusal.
_COMMON = "exitcode=86:allow_addr2line=1"
ENVIRONMENT = {
    # That file is for the daemon, whose sandbox forbids the tracing that finds leaks.
    "ASAN_OPTIONS": f"{_COMMON}:include_if_exists='{ROOT}/third_party/toolchain/%b.asan'",
    "UBSAN_OPTIONS": f"{_COMMON}:print_stacktrace=1",
    "TSAN_OPTIONS": f"{_COMMON}:halt_on_error=1",
}

_FRAMES = "it measures a stack, whose frames AddressSanitizer enlarges and moves"

# What is left out under AddressSanitizer, and why.
LEFT_OUT_TARGETS = {
    "//tests/mutants/...": "their bounds checks are removed on purpose",
}
LEFT_OUT_UNIT_TESTS = {  # GoogleTest's patterns.
    "*.NoSecretStaysOnTheStack/*": _FRAMES,
    "*.TheBareKernelDoesLeaveSecrets/*": _FRAMES,
    "*.LeavesNothingOnTheStack/*": _FRAMES,
    "*.StaysWithinItsStack/*": _FRAMES,
}
LEFT_OUT_PYTHON_TESTS = {  # Each is looked for in a test's id and in its source.
    "memory_use(": "it limits memory, to which AddressSanitizer adds its own",
    "--data=": "it limits memory, to which AddressSanitizer adds its own",
    "< 64 * MIB": "it limits memory, to which AddressSanitizer adds its own",
    "writable_memory(": "it scans memory, of which AddressSanitizer maps terabytes",
    "damage_matrix(": "it scans memory, of which AddressSanitizer maps terabytes",
    "test_old_cpus.py": "the emulator cannot map AddressSanitizer's terabytes",
    "test_readme.py": "it runs the ordinary build",
}
