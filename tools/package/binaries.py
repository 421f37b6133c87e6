"""Copies the programs and their shared libraries, and cuts their ties to this machine."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from tools.toolchain import CONDA, PKCS11_HELPER, PKCS11_MODULE, PROGRAMS

PREFIX = CONDA["main"].path

# By Debian's policy this folder never exists, and only root could make it.
NOWHERE = b"/nonexistent"


def libraries() -> list[Path]:
    """What the programs load from the toolchain, which is all but glibc, under the loaded names."""
    listing = subprocess.check_output(["ldd", *PROGRAMS, PKCS11_HELPER], text=True)
    paths = {Path(path) for path in re.findall(r"=> (/.*) \(0x", listing)}
    return sorted(path for path in paths if path.is_relative_to(PREFIX))


def _copy(source: Path, folder: Path, library_path: str) -> None:
    copy = folder / source.name
    folder.mkdir(exist_ok=True)
    subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], check=True)
    copy.chmod(0o755)
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", library_path, copy], check=True)

    # conda writes its prefix into libraries. OpenSSL looks under it for openssl.cnf, providers,
    # engines and trusted certificates, so whoever could make that path on another machine could
    # load code into the daemon. Slashes keep the length, and so every offset in the file.
    prefix = bytes(PREFIX)
    copy.write_bytes(copy.read_bytes().replace(prefix, NOWHERE.ljust(len(prefix), b"/")))


def copy_to(tree: Path) -> None:
    for program in PROGRAMS:
        _copy(program, tree / "bin", "$ORIGIN/../lib")
    for file in (PKCS11_MODULE, PKCS11_HELPER):
        _copy(file, tree / "pkcs11", "$ORIGIN/../lib")
    for library in libraries():
        _copy(library, tree / "lib", "$ORIGIN")
