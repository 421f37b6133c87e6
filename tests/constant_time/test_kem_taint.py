"""No branch or address depends on a secret in the KEMs, nor on whether a ciphertext is rejected."""

import pytest

import checkers

SOURCES = [
    "tests/constant_time/kem.cc",
    "core/kem/table.cc",
    "core/kem/classical.cc",
    "core/internal/aes_stream.cc",
]


@pytest.fixture(scope="module", params=checkers.TARGETS)
def kem(request, tmp_path_factory):
    target = request.param
    checkers.require_cpu(target)
    if target != "avx512":
        return checkers.under_valgrind(checkers.HERE / f"kem_{target}")
    sources = SOURCES + checkers.boringssl()
    return checkers.under_memory_sanitizer(tmp_path_factory.mktemp("msan"), sources)


def test_nothing_leaks(kem):
    result = checkers.run(kem)
    assert result.returncode == 0, result.stderr.decode()
    assert b"checked Kyber1024-90s" in result.stdout


@pytest.mark.parametrize("leak", ["branch", "address", "rejection"])
def test_a_planted_leak_is_caught(kem, leak):
    result = checkers.run(kem, leak)
    assert result.returncode == checkers.LEAK_STATUS
    assert b"Leak" in result.stderr
