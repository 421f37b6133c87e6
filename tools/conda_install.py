"""Solves and installs one environment: `python -m tools.conda_install PREFIX PIN...`."""

from __future__ import annotations

import asyncio
import sys
from pathlib import Path

import rattler

from tools.cache import CACHE


async def install(prefix: Path, pins: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        pins,
        gateway=rattler.Gateway(cache_dir=CACHE / "conda" / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=CACHE / "conda" / "packages", show_progress=False
    )


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
