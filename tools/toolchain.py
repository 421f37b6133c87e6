"""Everything that `./run` can install, and the process environment that uses it."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from tools import apt, conda, sanitizers
from tools.cache import CACHE, ROOT, Install

# In PATH order. The main environment leads, so that its openssl and binutils are the ones found.
_FIRST = ("main", "python")
CONDA = {
    name: conda.environment(name)
    for name in (*_FIRST, *sorted(pins.stem for pins in conda.PINS.glob("*.txt")))
}

TARGET = "x86_64-conda-linux-gnu"
GCC = CONDA["main"].path / f"bin/{TARGET}-gcc"

_BORINGSSL_PACKAGE = "android-platform-external-boringssl"
_BORINGSSL = Install(
    "boringssl", _BORINGSSL_PACKAGE, lambda folder: apt.unpack_source(_BORINGSSL_PACKAGE, folder)
)


def _install_qemu(folder: Path) -> None:
    apt.unpack_binary("qemu-user-static", folder)
    (folder / "bin").mkdir()
    (folder / "bin/qemu-x86_64").symlink_to(folder / "usr/bin/qemu-x86_64-static")


QEMU = Install("qemu", "qemu-user-static", _install_qemu)

DAEMON = ROOT / "bazel-bin/server/pqsignd"
PROGRAMS = (DAEMON, ROOT / "bazel-bin/client/pqsign", ROOT / "bazel-bin/client/pqsign-load")
PKCS11_MODULE = ROOT / "bazel-bin/client/pkcs11/libpqsign-pkcs11.so"
PKCS11_HELPER = PKCS11_MODULE.with_name("pqsign-pkcs11-helper")


def clang_flags() -> list[str]:
    """Points clang at the headers and libraries that gcc builds with."""
    prefix = CONDA["main"].path
    (gcc,) = (prefix / "lib/gcc" / TARGET).glob("[0-9]*")
    return [
        f"--target={TARGET}",
        f"--sysroot={prefix / TARGET / 'sysroot'}",
        f"--gcc-install-dir={gcc}",
    ]


def _bazel_launcher() -> Install:
    """A `bazel` launcher that knows where the cache keeps the compiler and the libraries."""
    prefix = CONDA["bazel"].ensure()
    checkout = os.environ.get("PQSIGN_BORINGSSL")
    boringssl = Path(checkout).resolve() if checkout else _BORINGSSL.ensure()
    options = [
        f"--repo_env=PQSIGN_CONDA={CONDA['main'].ensure()}",
        f"--repo_env=PQSIGN_P11_KIT={CONDA['pkcs11'].ensure()}",
        f"--repo_env=PQSIGN_CLANG={CONDA['clang'].path}",
        f"--repo_env=PQSIGN_BORINGSSL={boringssl}",
        f"--disk_cache={CACHE / 'bazel-disk-cache'}",
    ]
    bazelrc = f"common {shlex.join(options)}\n"
    # The packaged launcher splits arguments at spaces. This build of Bazel finds its helpers'
    # libraries only from this output root.
    command = [f"{prefix}/bin/bazel-real", f"--output_user_root={prefix}/share/bazel"]
    script = (
        "#!/bin/sh\n"
        "# Bazel's server outlives this call, and would hold a caller's lock or pipe open.\n"
        "exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-\n"
        'export USER="${USER:-$(id -u)}"  # Bazel needs one, even without an account.\n'
        f"export JAVA_HOME={shlex.quote(f'{prefix}/lib/jvm')}\n"
        f'exec {shlex.join(command)} --bazelrc="${{0%/*}}/../bazelrc" "$@"\n'
    )

    def fill(folder: Path) -> None:
        (folder / "bazelrc").write_text(bazelrc)
        (folder / "bin").mkdir()
        (folder / "bin/bazel").write_text(script)
        (folder / "bin/bazel").chmod(0o755)

    return Install("launcher", bazelrc + script, fill)


def activate(*needed: Install) -> None:
    """Installs Bazel and what is `needed`, then puts every installed tool on PATH."""
    launcher = _bazel_launcher()
    for install in (launcher, *needed):
        install.ensure()
    tools = (launcher, *(install for name, install in CONDA.items() if name != "bazel"), QEMU)
    folders = [program.parent for program in PROGRAMS]
    folders += [tool.path / "bin" for tool in tools if tool.present()]
    os.environ["PATH"] = os.pathsep.join([*map(str, dict.fromkeys(folders)), os.environ["PATH"]])
    for name, options in sanitizers.ENVIRONMENT.items():
        os.environ.setdefault(name, options)
