"""A real file system that can be filled, in a mount namespace that ends with the test."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import Daemon

PAGE = 4096


class SmallDisk:
    """The daemon and the CLI see it as `folder`. The test sees that under `root`."""

    def __init__(self, folder: Path, root: Path) -> None:
        self.folder, self.root = folder, root
        self._filler = self.seen(folder) / "filler"

    def seen(self, path: Path) -> Path:
        return self.root / path.relative_to("/")

    def fill(self, pages_left: int) -> None:
        with self._filler.open("wb") as filler:
            free = os.statvfs(self._filler).f_bavail
            os.posix_fallocate(filler.fileno(), 0, (free - pages_left) * PAGE)

    def make_room(self) -> None:
        self._filler.unlink()


@contextlib.contextmanager
def small_disk(daemon: Daemon) -> Iterator[SmallDisk]:
    """Puts the data folder of `daemon`, which has not been started, on a tmpfs."""
    folder = daemon.data_dir.parent
    folder.mkdir()
    hold = 'mount -t tmpfs -o size=48m,huge=never tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", hold, folder]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as holder:
        if holder.stdout.readline() != "mounted\n":
            pytest.skip(f"cannot mount in a namespace: {holder.stderr.read().strip()}")
        disk = SmallDisk(folder, Path(f"/proc/{holder.pid}/root"))
        target = f"--target={holder.pid}"
        daemon.as_user = ["nsenter", target, "--user", "--mount", "--preserve-credentials"]
        daemon.audit_dir = disk.seen(daemon.audit_dir)
        yield disk
