"""Unpacks the distribution's packages without root, and without touching the system's apt state."""

from __future__ import annotations

import atexit
import functools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

SYSTEM = Path("/etc/apt")


def with_source_entries(text: str) -> str:
    """Makes each binary entry of an apt sources file, in either format, list sources too."""
    text = re.sub(r"(?m)^Types:.*$", "Types: deb deb-src", text)
    return re.sub(r"(?m)^[ \t]*deb([ \t].*)$", r"deb\1\ndeb-src\1", text)


@functools.cache
def _apt_get() -> list[str]:
    """An apt-get command line with a freshly updated state of its own."""
    state = Path(tempfile.mkdtemp(prefix="pqsign-apt-"))
    atexit.register(shutil.rmtree, state)
    for folder in ("sources", "lists/partial", "cache"):
        (state / folder).mkdir(parents=True)
    for file in (*SYSTEM.glob("sources.list"), *SYSTEM.glob("sources.list.d/*")):
        (state / "sources" / file.name).write_text(with_source_entries(file.read_text()))
    options = {
        "Dir::Etc::SourceList": "/dev/null",
        "Dir::Etc::SourceParts": state / "sources",
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state / "cache",
        "Acquire::Languages": "none",
        "Acquire::Retries": "2",
    }
    command = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in options.items())]
    # An unrelated repository may fail to update. If ours did, the download says so.
    subprocess.run([*command, "update"], capture_output=True, check=False)
    return command


def _download(arguments: list[str], folder: str) -> Path:
    subprocess.run([*_apt_get(), *arguments], cwd=folder, capture_output=True, check=True)
    return Path(folder)


def unpack_binary(package: str, destination: Path) -> None:
    """Unpacks a binary package, without its dependencies."""
    with tempfile.TemporaryDirectory() as folder:
        (archive,) = _download(["download", package], folder).glob("*.deb")
        subprocess.run(["dpkg-deb", "--extract", archive, destination], check=True)


def unpack_with_dependencies(package: str, destination: Path) -> None:
    """Unpacks what installing a package would add to this system."""
    command = [*_apt_get(), "install", "--simulate", "--no-install-recommends", package]
    for name in re.findall(r"(?m)^Inst (\S+)", subprocess.check_output(command, text=True)):
        unpack_binary(name, destination)


def unpack_source(package: str, destination: Path) -> None:
    """Unpacks the upstream tarball of a source package."""
    with tempfile.TemporaryDirectory() as folder:
        (archive,) = _download(["source", "--download-only", package], folder).glob("*.orig.tar.*")
        subprocess.run(
            ["tar", "-xf", archive, "--strip-components=1", "--no-same-owner", "-C", destination],
            check=True,
        )
