"""A certificate authority for tests."""

from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


class Authority:
    def __init__(self) -> None:
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = f"CA {x509.random_serial_number()}"[:40]
        self.pem = self._certify(self._key, self._name, x509.BasicConstraints(True, 0), 3600)

    def issue(
        self, name: str, *names: x509.GeneralName, seconds: float = 3600
    ) -> tuple[bytes, bytes]:
        """A new private key and its certificate, in PEM."""
        key = ec.generate_private_key(ec.SECP256R1())
        extension = (
            x509.SubjectAlternativeName(names) if names else x509.BasicConstraints(False, None)
        )
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        return key.private_bytes(PEM, *plain), self._certify(key, name, extension, seconds)

    def equip_server(self, folder: Path) -> None:
        """Writes the daemon's three files, for 127.0.0.1."""
        key, certificate = self.issue("server", x509.IPAddress(IPv4Address("127.0.0.1")))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "ca.pem").write_bytes(self.pem)
        (folder / "server.pem").write_bytes(certificate)
        (folder / "server-key.pem").write_bytes(key)

    def _certify(
        self,
        key: ec.EllipticCurvePrivateKey,
        name: str,
        extension: x509.ExtensionType,
        seconds: float,
    ) -> bytes:
        def named(text: str) -> x509.Name:
            return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])

        now = datetime.now(UTC)
        return (
            x509.CertificateBuilder()
            .issuer_name(named(self._name))
            .subject_name(named(name))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - timedelta(hours=1))
            .not_valid_after(now + timedelta(seconds=seconds))
            .add_extension(extension, critical=False)
            .sign(self._key, hashes.SHA256())
            .public_bytes(PEM)
        )
