"""Where the checkout and the cache are, and how a folder in the cache comes to be."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "pqsign"


class Install:
    """A folder in the cache, filled once, and named after the recipe that fills it.

    A changed recipe names another folder, so checkouts with different pins share a cache.
    """

    def __init__(self, name: str, recipe: str, fill: Callable[[Path], None]) -> None:
        self.name = name
        self.path = CACHE / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
        self._fill = fill
        self._marker = self.path / ".complete"

    def present(self) -> bool:
        return self._marker.exists()

    def ensure(self) -> Path:
        """Returns the folder, after filling it if no earlier run finished doing so."""
        if self.present():
            return self.path
        CACHE.mkdir(parents=True, exist_ok=True)
        with open(f"{self.path}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.present():
                print(f"Installing {self.name} in {self.path}", file=sys.stderr, flush=True)
                # Filled in place, since conda packages record their prefix.
                shutil.rmtree(self.path, ignore_errors=True)
                self.path.mkdir()
                self._fill(self.path)
                self._marker.touch()
        return self.path
