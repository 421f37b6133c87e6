"""Writes the KEM keys and ciphertexts that all contenders share: `python kem_inputs.py FOLDER`.

OpenSSL makes them. A file is named after its algorithm, and its fields are framed as in inputs.py:
a seed, its public key and its long private key, then ciphertexts, each followed by its secret.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CIPHERTEXTS = 128


def _fields(algorithm: str, rank: int, scratch: Path) -> list[bytes]:
    def openssl(arguments: str, *outputs: str) -> list[bytes]:
        subprocess.run(["openssl", *arguments.split()], cwd=scratch, check=True)
        return [(scratch / name).read_bytes() for name in outputs]

    seed = os.urandom(64)
    (der,) = openssl(
        f"genpkey -algorithm {algorithm} -pkeyopt hexseed:{seed.hex()} -outform DER -out key"
        " -provparam ml-kem.output_formats=priv-only",
        "key",
    )
    private_key = der[-(768 * rank + 96) :]
    fields = [seed, private_key[384 * rank : -64], private_key]
    for _ in range(CIPHERTEXTS):
        fields += openssl("pkeyutl -encap -inkey key -out c -secret k", "c", "k")
    return fields


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for rank in (2, 3, 4):
            algorithm = f"ML-KEM-{256 * rank}"
            fields = _fields(algorithm, rank, Path(scratch))
            framed = (len(field).to_bytes(4, "little") + field for field in fields)
            (folder / algorithm).write_bytes(b"".join(framed))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
