"""The public vectors, from the folder that PQSIGN_VECTORS names."""

import base64
import json
import os
import re
from pathlib import Path
from typing import Any

import pytest

FOLDER = Path(os.environ.get("PQSIGN_VECTORS", ""))

needs_vectors = pytest.mark.skipif(
    not os.environ.get("PQSIGN_VECTORS"), reason="PQSIGN_VECTORS is not set"
)


def round3(name: str) -> dict[str, bytes]:
    """The byte strings of the first case of a round-3 response file."""
    first = (FOLDER / "round3" / f"{name}.rsp").read_text().split("count = ")[1]
    fields = re.findall(r"^(pk|sk|ct|ss|msg|sm) = (\w+)", first, re.MULTILINE)
    return {field: bytes.fromhex(value) for field, value in fields}


def composites() -> dict[str, dict[str, bytes]]:
    """Each case by its algorithm's name, with the message `m` and the context `ctx`."""
    file: dict[str, Any] = json.loads((FOLDER / "composite/testvectors.json").read_text())
    cases = {case.pop("tcId").removeprefix("id-"): case for case in file.pop("tests")}
    return {
        name: {field: base64.b64decode(value) for field, value in (file | case).items()}
        for name, case in cases.items()
    }
