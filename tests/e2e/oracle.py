"""ML-DSA by OpenSSL, as a second opinion on what the daemon returns."""

import base64
import subprocess
import tempfile
from pathlib import Path

ALGORITHMS = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]
_PRIVATE_KEY_SIZES = {"ML-DSA-44": 2560, "ML-DSA-65": 4032, "ML-DSA-87": 4896}


def _key_from_seed(algorithm: str, seed: bytes, *options: str) -> bytes:
    command = ["openssl", "genpkey", "-algorithm", algorithm, "-pkeyopt", f"hexseed:{seed.hex()}"]
    return subprocess.check_output([*command, *options])


def long_form(algorithm: str, seed: bytes) -> bytes:
    """FIPS 204's skEncode."""
    options = ["-outform", "DER", "-provparam", "ml-dsa.output_formats=priv-only"]
    return _key_from_seed(algorithm, seed, *options)[-_PRIVATE_KEY_SIZES[algorithm] :]


def public_key_pem(algorithm: str, seed: bytes) -> str:
    private_key = _key_from_seed(algorithm, seed)
    return subprocess.check_output(["openssl", "pkey", "-pubout"], input=private_key).decode()


def ml_dsa_65_pem(public_key: bytes) -> str:
    der = bytes.fromhex("308207b2300b0609608648016503040312038207a100") + public_key
    body = base64.encodebytes(der).decode()
    return f"-----BEGIN PUBLIC KEY-----\n{body}-----END PUBLIC KEY-----\n"


def verifies(pem: str, message: bytes, signature: bytes, context: bytes = b"") -> bool:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {"key": pem.encode(), "message": message, "sig": signature}.items():
            Path(folder, name).write_bytes(content)
        command = ["openssl", "pkeyutl", "-verify", "-pubin", "-inkey", "key"]
        command += ["-in", "message", "-sigfile", "sig"]
        options = ["-pkeyopt", f"hexcontext-string:{context.hex()}"] if context else []
        result = subprocess.run([*command, *options], cwd=folder, capture_output=True, check=False)
    assert b"Signature Verif" in result.stdout, result.stderr
    return result.returncode == 0
