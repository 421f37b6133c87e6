"""Bouncy Castle, which tests use as a second implementation of the composite signatures."""

from __future__ import annotations

import os
import subprocess
import tempfile
from pathlib import Path

from tools.cache import Install
from tools.toolchain import CONDA

_ARTIFACTS = [f"org.bouncycastle:{part}-jdk18on:1.87" for part in ("bcprov", "bcutil", "bcpkix")]
_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"


def _java_home() -> Path:
    return CONDA["java"].ensure() / "lib/jvm"


def _trust_system_authorities(store: Path) -> str:
    """The JDK has a list of its own, which lacks those of a company's proxy. Returns its flags."""
    bundle = os.environ.get("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt")
    export = ["pkcs12", "-export", "-nokeys", "-jdktrust", "anyExtendedKeyUsage"]
    files = ["-in", bundle, "-out", str(store), "-passout", "pass:public"]
    subprocess.run([CONDA["main"].ensure() / "bin/openssl", *export, *files], check=True)
    return f"-Djavax.net.ssl.trustStore={store} -Djavax.net.ssl.trustStorePassword=public"


def _install_bouncy_castle(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {
            "JAVA_HOME": str(_java_home()),
            "MAVEN_OPTS": _trust_system_authorities(Path(scratch, "trust.p12")),
        }
        maven = [str(CONDA["java"].path / "bin/mvn"), "-B", "-q", f"-Dmaven.repo.local={scratch}/m"]
        for artifact in _ARTIFACTS:
            flags = [f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
            subprocess.run([*maven, _COPY, *flags], cwd=scratch, env=env, check=True)


_BOUNCY_CASTLE = Install("bouncy-castle", " ".join(_ARTIFACTS), _install_bouncy_castle)


def with_bouncy_castle(source: Path) -> list[str]:
    """The command that runs a Java source file."""
    jars = _BOUNCY_CASTLE.ensure() / "*"
    return [str(_java_home() / "bin/java"), "--class-path", str(jars), str(source)]
