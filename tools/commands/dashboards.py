"""`./run dashboards [--output DIR]`"""

from __future__ import annotations

import argparse
import subprocess
from pathlib import Path

from tools import monitoring, toolchain
from tools.cache import ROOT


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="./run dashboards", description="Generates the Grafana dashboards' JSON."
    )
    provisioned = ROOT / "deploy/grafana/dashboards"
    parser.add_argument("--output", type=Path, default=provisioned, metavar="DIR")
    output = parser.parse_args(arguments).output.resolve()
    python = toolchain.CONDA["python"].ensure() / "bin/python"
    monitoring.use_grafana_sdk()
    return subprocess.call([python, "-m", "deploy.grafana.generate", output], cwd=ROOT)
