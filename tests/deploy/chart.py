"""The Helm chart, as helm itself renders it."""

import json
import subprocess
from pathlib import Path
from typing import Any

import yaml

from tools.cache import ROOT
from tools.toolchain import CONDA

CHART = ROOT / "deploy/helm/pqsign"
RELEASE = "pqsign"

Values = dict[str, Any]

ALONE: Values = {
    "image": {"repository": "registry.example/pqsign"},
    "seal": {"secret": "seal"},
    "tls": {"secret": "tls"},
}
REPLICAS: Values = ALONE | {
    "replicas": 2,
    "database": {
        "host": "postgres.example",
        "password": {"secret": "database"},
        "authority": {"secret": "database"},
    },
    "networkPolicy": {"database": [{"podSelector": {"matchLabels": {"app": "postgres"}}}]},
}
MONITORED: Values = {"monitoring": {"serviceMonitor": True, "alerts": True, "dashboards": True}}


def helm(*arguments: str | Path, values: Values) -> subprocess.CompletedProcess[str]:
    """It sees none of the user's settings, and so no cluster of theirs."""
    command = [CONDA["deploy"].ensure() / "bin/helm", *arguments, "--values=-"]
    env = {"HOME": "/nonexistent"}
    return subprocess.run(
        command, input=json.dumps(values), env=env, capture_output=True, text=True
    )


def render(values: Values, chart: Path = CHART) -> dict[str, Any]:
    """Each object, by a name such as Service/pqsign."""
    result = helm("template", RELEASE, chart, values=values)
    assert result.returncode == 0, result.stderr
    objects = filter(None, yaml.safe_load_all(result.stdout))
    return {f"{each['kind']}/{each['metadata']['name']}": each for each in objects}


def pod_spec(objects: dict[str, Any]) -> dict[str, Any]:
    return objects[f"StatefulSet/{RELEASE}"]["spec"]["template"]["spec"]
