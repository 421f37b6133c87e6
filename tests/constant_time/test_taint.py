"""No branch or address depends on a secret, in key generation, import or signing."""

import subprocess

import pytest

import checkers


@pytest.fixture(scope="module", params=checkers.TARGETS)
def signing(request, tmp_path_factory):
    target = request.param
    checkers.require_cpu(target)
    if target == "avx512":
        sources = ["tests/constant_time/signing.cc", "core/kernels/table.cc"]
        command = checkers.under_memory_sanitizer(tmp_path_factory.mktemp("msan"), sources)
    else:
        command = checkers.under_valgrind(checkers.HERE / f"signing_{target}")
    keys = subprocess.check_output(checkers.HERE / "long_keys")
    return lambda *leak: checkers.run(command, *leak, stdin=keys)


def test_nothing_leaks(signing):
    result = signing()
    assert result.returncode == 0, result.stderr.decode()
    assert b"checked ML-DSA-87" in result.stdout


@pytest.mark.parametrize("leak", ["branch", "address"])
def test_a_planted_leak_is_caught(signing, leak):
    result = signing(leak)
    assert result.returncode == checkers.LEAK_STATUS
    assert b"Leak" in result.stderr
