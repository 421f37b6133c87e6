"""deploy/compose.yaml, as Docker Compose itself reads it."""

import json
import subprocess
from typing import Any

from tools.cache import ROOT
from tools.toolchain import CONDA


def services(*flags: str, **environment: str) -> dict[str, Any]:
    """Fails if Compose has so much as a warning."""
    compose = [CONDA["deploy"].ensure() / "bin/docker-compose", "--env-file=/dev/null", *flags]
    result = subprocess.run(
        [*compose, "config", "--format=json"],
        cwd=ROOT / "deploy",
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]
