"""Writes each dashboard's JSON into a folder. Run it as `./run dashboards`."""

from __future__ import annotations

import sys
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.grafana import service, signer


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    encoder = JSONEncoder(sort_keys=True, indent=2)
    for name, dashboard in {"service": service.dashboard(), "signer": signer.dashboard()}.items():
        (folder / f"{name}.json").write_text(encoder.encode(dashboard) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
