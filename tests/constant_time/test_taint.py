"""No branch or address depends on a secret, in key generation, import or signing."""

import re
import subprocess

import pytest

import checkers


@pytest.fixture(scope="module", params=checkers.TARGETS)
def signing(request, tmp_path_factory):
    target = request.param
    checkers.require_cpu(target)
    if target == "avx512":
        sources = ["tests/constant_time/signing.cc", "core/kernels/table.cc"]
        sources += ["core/internal/aes_stream.cc", *checkers.boringssl()]
        command = checkers.under_memory_sanitizer(tmp_path_factory.mktemp("msan"), sources)
    else:
        command = checkers.under_valgrind(checkers.HERE / f"signing_{target}")
    keys = subprocess.check_output(checkers.HERE / "long_keys")
    return lambda *leak: checkers.run(command, *leak, stdin=keys)


def test_nothing_leaks(signing):
    result = signing()
    assert result.returncode == 0, result.stderr.decode()
    assert b"checked Dilithium5-TurboSHAKE" in result.stdout


@pytest.mark.parametrize("leak", ["branch", "address"])
def test_a_planted_leak_is_caught(signing, leak):
    result = signing(leak)
    assert result.returncode == checkers.LEAK_STATUS
    assert b"Leak" in result.stderr


def our_leaks(*leak):
    """Those above the kernels, composites included. BoringSSL answers for its own code."""
    command = ["valgrind", "--quiet", "--error-limit=no", checkers.HERE / "api"]
    result = checkers.run(command, *leak)
    assert result.returncode == 0, result.stdout + result.stderr
    assert b"checked MLDSA87-ECDSA-P521-SHA512" in result.stdout
    # A leak in memcmp or the like belongs to its caller.
    in_libc = r"(?: 0x\w+: .*(?:vg_replace|vgpreload|libc\.so).*\n.* by)*"
    return re.findall(rf" at{in_libc} 0x\w+: (.*pqsign::.*)", result.stderr.decode())


def test_the_public_api_adds_no_leak():
    assert our_leaks() == []


@pytest.mark.parametrize("leak", ["address", "memcmp"])
def test_a_planted_leak_of_a_classical_secret_is_caught(leak):
    assert "Leak" in our_leaks(leak)[0]
