"""Runs the commands of a page in docs/, as they are written."""

import re
import subprocess
from pathlib import Path

from api import TIMEOUT_SECONDS
from tools.cache import ROOT


def blocks(page: str, language: str = "sh") -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def attempt(script: str, folder: Path, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(
        command, cwd=folder, env=env, text=True, capture_output=True, timeout=TIMEOUT_SECONDS
    )


def run(script: str, folder: Path, env: dict[str, str]) -> str:
    result = attempt(script, folder, env)
    assert result.returncode == 0, result.stderr
    return result.stdout
