"""Our own speed targets for ML-DSA's siblings and composites, with resident keys."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bench.papers import table
from bench.papers.probe import Probe

LEVELS = {"Dilithium2": "ML-DSA-44", "Dilithium3": "ML-DSA-65", "Dilithium5": "ML-DSA-87"}
SECONDS_PER_TARGET = 0.4


class Target(NamedTuple):
    operation: str
    scheme: str
    baseline: str
    limit: float  # On the time of the scheme over that of the baseline.


def _targets(schemes: Iterable[str]) -> Iterator[Target]:
    for name, standard in LEVELS.items():
        yield from (Target("sign", name + variant, standard, 1.1) for variant in ("", "-AES"))
    yield from (Target("sign", f"{name}-TurboSHAKE", name, 1.0) for name in LEVELS)
    for name in schemes:
        if composite := re.fullmatch(r"MLDSA(\d+)-(.+)-SHA\d+", name):
            halves = "ML-DSA-{}+{}".format(*composite.groups())
            yield from (Target(operation, name, halves, 1.1) for operation in ("sign", "verify"))


def show(probe: Probe) -> None:
    rows = []
    verdicts = []
    for operation, scheme, baseline, limit in _targets(probe.sizes):
        row = [scheme, operation, baseline, f"< {limit:.2f}"]
        for backend in probe.vector_backends:
            ratio, margin = probe.ratio(backend, operation, scheme, baseline, SECONDS_PER_TARGET)
            verdicts.append(ratio < limit)
            row.append(f"{ratio:.2f} ± {margin:.2f} {'met' if verdicts[-1] else 'MISSED'}")
        rows.append(row)
    header = ("scheme", "operation", "over", "target", *probe.vector_backends)
    table.show("Speed targets, as ratios of times with resident keys", header, rows)
    print(f"\n{sum(verdicts)} of {len(verdicts)} targets met.")
