"""Writes the keys and signatures that all contenders share: `python inputs.py FOLDER`.

OpenSSL makes them, so a contender that accepts them agrees with another implementation. A file
is named after its algorithm. Each field of its records follows a 4-byte little-endian length.
"""

import os
import sys
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import mldsa

RECORDS = 1024


def main(folder: Path) -> None:
    for algorithm, key_type in (
        ("ML-DSA-44", mldsa.MLDSA44PrivateKey),
        ("ML-DSA-65", mldsa.MLDSA65PrivateKey),
        ("ML-DSA-87", mldsa.MLDSA87PrivateKey),
    ):
        seeds = [os.urandom(32) for _ in range(RECORDS)]
        resident = key_type.from_seed_bytes(seeds[0])
        with (folder / algorithm).open("wb") as file:
            for seed in seeds:
                key = key_type.from_seed_bytes(seed)
                public_key = key.public_key().public_bytes_raw()
                message = os.urandom(32)
                for field in (seed, public_key, message, key.sign(message), resident.sign(message)):
                    file.write(len(field).to_bytes(4, "little") + field)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
