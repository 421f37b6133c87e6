"""Collects the licence of everything that the package holds."""

from __future__ import annotations

import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from tools import apt, bazel
from tools.cache import Install
from tools.package.binaries import PREFIX, libraries

# These are compiled into the programs, so no shared library leads to them.
HEADER_ONLY = ("cli11", "jwt-cpp", "nlohmann_json")

# SQLite is in the public domain, and its package has no licence file.
NEEDS_NO_TEXT = ("blessing",)

# GCC's packages give the exception, but not the licence that it amends.
GPL_3 = Path("/usr/share/common-licenses/GPL-3")

# prometheus-cpp has this web server compiled in, and leaves out its licence. Debian has the text.
CIVETWEB = Install("civetweb", "libcivetweb1", partial(apt.unpack_binary, "libcivetweb1"))


def _bundled_packages() -> list[dict[str, Any]]:
    """conda's record of each."""
    files = {str(library.resolve().relative_to(PREFIX.resolve())) for library in libraries()}
    records = [json.loads(file.read_text()) for file in sorted(PREFIX.glob("conda-meta/*.json"))]
    return [r for r in records if r["name"] in HEADER_ONLY or not files.isdisjoint(r["files"])]


def _texts(package: dict[str, Any]) -> dict[str, Path]:
    """Its licence files, by the names that they get."""
    folder = Path(package["extracted_package_dir"]) / "info/licenses"
    texts = {str(file.relative_to(folder)): file for file in folder.rglob("*") if file.is_file()}
    if "GCC-exception" in package["license"]:
        exception = PREFIX / "share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION"
        texts |= {file.name: file for file in (GPL_3, exception)}
    if not texts and package["license"] not in NEEDS_NO_TEXT:
        raise FileNotFoundError(f"no licence text for {package['name']} in {folder}")
    return texts


def copy_to(folder: Path) -> None:
    """Makes a folder for each part, and an index."""
    boringssl = Path(bazel.output("info", "output_base")) / "external/boringssl"
    texts = {
        "boringssl/LICENSE": boringssl / "LICENSE",
        "civetweb/copyright": CIVETWEB.ensure() / "usr/share/doc/libcivetweb1/copyright",
    }
    index = ["boringssl, in the programs: see its LICENSE", "civetweb, in prometheus-cpp: MIT"]
    for package in _bundled_packages():
        texts |= {f"{package['name']}/{name}": file for name, file in _texts(package).items()}
        index.append(f"{package['name']} {package['version']}: {package['license']}")
    for name, file in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
    (folder / "INDEX").write_text("\n".join(index) + "\n")
