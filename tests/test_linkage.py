"""BoringSSL is linked in and hidden, so it never meets the OpenSSL that gRPC loads.

The two define the same names over different structures: a mix-up links silently, then crashes.
"""

import subprocess
from pathlib import Path

import pytest

from tools.toolchain import CONDA, DAEMON, PKCS11_HELPER, PROGRAMS

LIBCRYPTO = CONDA["main"].path / "lib/libcrypto.so"
each_program = pytest.mark.parametrize(
    "program", (*PROGRAMS, PKCS11_HELPER), ids=lambda path: path.name
)


def symbols(file: Path, *flags: str) -> set[str]:
    listing = subprocess.check_output(["nm", "--just-symbols", *flags, file], text=True)
    return {line.partition("@")[0] for line in listing.splitlines()}


@pytest.fixture(scope="module")
def openssl() -> set[str]:
    """Every name that OpenSSL exports."""
    names = symbols(LIBCRYPTO, "--dynamic", "--defined-only")
    assert {"EVP_DigestInit_ex", "X509_free", "BIO_new"} <= names
    return names


@each_program
def test_imports_nothing_from_openssl(program, openssl):
    imported = symbols(program, "--dynamic", "--undefined-only")
    assert "__libc_start_main" in imported
    assert not imported & openssl


@each_program
def test_exports_nothing_of_boringssl(program, openssl):
    exported = symbols(program, "--dynamic", "--defined-only")
    assert not exported & openssl
    assert not [name for name in exported if name.startswith(("BORINGSSL_", "CBS_", "EVP_"))]


def test_daemon_holds_its_own_boringssl():
    assert "EVP_AEAD_CTX_seal" in symbols(DAEMON, "--defined-only")


@each_program
def test_only_the_daemon_loads_libcurl_at_its_start(program):
    libraries = subprocess.check_output(["ldd", program], text=True)
    assert ("libcurl" in libraries) == (program == DAEMON)


@each_program
def test_is_hardened(program):
    elf = subprocess.check_output(
        ["readelf", "--wide", "--segments", "--dynamic", program], text=True
    )
    assert {"PIE", "NOW", "GNU_RELRO", "GNU_STACK"} <= set(elf.split())
    assert " RWE " not in elf
    assert "__stack_chk_fail" in symbols(program, "--dynamic", "--undefined-only")
