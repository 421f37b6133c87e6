"""Other people's software, which the tests use as clients."""

from __future__ import annotations

import ctypes.util
import sys
from pathlib import Path

from tools import apt, pypi
from tools.cache import Install

# The tests install these, so they are for the toolchain's Python.
_PYTHON = sys.implementation.cache_tag
PYTHON_PKCS11 = pypi.package(f"pkcs11-{_PYTHON}", "python-pkcs11==0.10.1")
GRPC_TOOLS = pypi.package(f"grpc-tools-{_PYTHON}", "grpcio-tools==1.80.0", "--no-deps")


def _install_opensc(folder: Path) -> None:
    glib = [] if ctypes.util.find_library("gio-2.0") else ["libglib2.0-0"]
    for package in ("opensc", "opensc-pkcs11", *glib):
        apt.unpack_binary(package, folder)
    script = folder / "pkcs11-tool"
    script.write_text(
        '#!/bin/sh\nLD_LIBRARY_PATH="${0%/*}/usr/lib/x86_64-linux-gnu" '
        'exec "${0%/*}/usr/bin/pkcs11-tool" "$@"\n'
    )
    script.chmod(0o755)


OPENSC = Install("opensc", "opensc", _install_opensc)
