"""A folder with a CA in it, where command lines of pqsign and other tools are run."""

import base64
import shlex
import subprocess
from typing import Self

from cryptography import x509

from api import TIMEOUT_SECONDS
from harness import Daemon

ML_DSA = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]
ISSUE = "pqsign cert issue --key ca --issuer ca.pem"
CRL = "pqsign cert crl --key ca --issuer ca.pem --allow-empty"
MIXED_LINE_ENDS = b"\xef\xbb\xbfunix\nwindows\r\nmac\rtrailing  \n\x00\nnone"


def unpem(pem: bytes) -> bytes:
    return base64.b64decode(pem.split(b"-----")[2])


def saved_differently(pem: bytes) -> list[bytes]:
    """The ways in which people and their editors save one PEM file."""
    return [
        pem.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + pem,
        b"\n\n" + pem.replace(b"\n", b"\n\n"),
        b"0 days old, from the help desk:\n" + pem + b"\nRegards\n",
        b"  " + pem.replace(b"\n", b" \n  "),
        pem.rstrip(),
    ]


class Office:
    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.home = daemon.home

    def call(self, line: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            shlex.split(line),
            cwd=self.home,
            env=self.daemon.env,
            input=stdin,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )

    def run(self, line: str, stdin: bytes = b"") -> bytes:
        result = self.call(line, stdin)
        assert result.returncode == 0, (line, result.stderr.decode(errors="replace"))
        return result.stdout

    def refusal(self, line: str, stdin: bytes = b"", status: int = 2) -> str:
        result = self.call(line, stdin)
        assert (result.returncode, result.stdout) == (status, b""), (line, result.stderr)
        return result.stderr.decode(errors="replace")

    def read(self, name: str) -> bytes:
        return (self.home / name).read_bytes()

    def write(self, name: str, contents: bytes) -> None:
        (self.home / name).write_bytes(contents)

    def certificate(self, name: str) -> x509.Certificate:
        return x509.load_pem_x509_certificate(self.read(name))

    def set_up(self, algorithm: str = "ML-DSA-65") -> Self:
        """Makes the keys `root`, `ca` and `leaf`, with NAME.pem for each and NAME.csr for the last
        two. The leaf is for code signing, and chain.pem is it and the intermediate."""
        for name in ("root", "ca", "leaf"):
            self.daemon.api.KeyGen(name=name, algorithm=algorithm)
        self.run("pqsign cert self-sign --key root --subject CN=Root -o root.pem")
        self.run("pqsign cert csr --key ca --subject CN=CA -o ca.csr")
        by_root = "pqsign cert issue --key root --issuer root.pem"
        self.run(f"{by_root} --profile intermediate ca.csr -o ca.pem")
        self.run("pqsign cert csr --key leaf --subject CN=Leaf -o leaf.csr")
        self.run(f"{ISSUE} --profile code-signing leaf.csr -o leaf.pem")
        self.write("chain.pem", self.read("leaf.pem") + self.read("ca.pem"))
        return self

    def revoke(self, certificate: str, output: str, command: str = CRL) -> None:
        line = f"{self.certificate(certificate).serial_number:x} 2020-01-01 keyCompromise"
        self.run(f"{command} - -o {output}", line.encode())

    def openssl_issue(self, name: str, issuer: str | None, flags: str = "", key: str = "") -> None:
        """Makes NAME.key and NAME.pem, with key identifiers and the extensions of `flags`."""
        by = f"-CA {issuer}.pem -CAkey {issuer}.key" if issuer else ""
        self.run(
            f"openssl req -x509 -config /dev/null -newkey {key or 'ML-DSA-44'} -noenc "
            f"-subj /CN={name} -keyout {name}.key -out {name}.pem {by} {flags}"
        )
