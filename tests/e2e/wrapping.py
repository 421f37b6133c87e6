"""Wraps a key for import by docs/keys.md alone, with none of the daemon's code."""

import hashlib
from typing import Any

from cryptography.hazmat.primitives.asymmetric import mlkem, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

from api import Api


def x_wing_encapsulate(public_key: bytes) -> tuple[bytes, bytes]:
    """The ciphertext and the shared secret."""
    lattice, curve = public_key[:1184], public_key[1184:]
    first, ciphertext = mlkem.MLKEM768PublicKey.from_public_bytes(lattice).encapsulate()
    ephemeral = x25519.X25519PrivateKey.generate()
    second = ephemeral.exchange(x25519.X25519PublicKey.from_public_bytes(curve))
    point = ephemeral.public_key().public_bytes_raw()
    secret = hashlib.sha3_256(first + second + point + curve + b"\\.//^\\").digest()
    return ciphertext + point, secret


def wrapped(api: Api, **fields: Any) -> dict[str, Any]:
    """ImportKey's fields, given them with a plain `seed` or `private_key`."""
    form = "seed" if "seed" in fields else "private_key"
    secret = fields.pop(form)
    words = ["pqsign-import", fields["name"], fields["algorithm"], form]
    words += [flag for flag in ("allow_deterministic", "verify_after_sign") if fields.get(flag)]
    label = " ".join(words).encode()
    if "context" in fields:
        label += b" context=" + fields["context"]
    ciphertext, key = x_wing_encapsulate(api.GetWrappingKey().public_key)
    return fields | {
        f"wrapped_{form}": ciphertext + AESGCMSIV(key).encrypt(bytes(12), secret, label)
    }


def import_key(api: Api, **fields: Any) -> Any:
    return api.ImportKey(**wrapped(api, **fields)).key
