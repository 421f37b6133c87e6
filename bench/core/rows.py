"""Turns the times of each round into the rows that are reported."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median

from bench.core import cases
from bench.core.cases import FASTEST_PEER, ONE_KEY, OPENSSL, Case
from bench.core.measure import Entry


@dataclass(frozen=True)
class Target:
    against: str
    speedup: float
    met: bool


@dataclass(frozen=True)
class Row:
    algorithm: str
    backend: str
    case: str
    speedup: float
    against: str
    spread: float  # Half of the rounds gave a speed-up within this fraction of `speedup`.
    speedup_over_openssl: float | None
    microseconds: float
    peer_microseconds: dict[str, float]
    targets: list[Target]


def rivals(case: Case, backend: str) -> dict[str, Entry]:
    """What a back end is compared with in a case, by name."""
    if case.against == ONE_KEY:
        return {ONE_KEY: Entry(backend, case.baseline)}
    return {peer: Entry(peer, case.baseline) for peer in case.peers}


def summarise(case: Case, algorithm: str, backend: str, times: Mapping[Entry, list[float]]) -> Row:
    ours = times[Entry(backend, case.name)]
    theirs = {name: times[entry] for name, entry in rivals(case, backend).items()}
    ratios = {
        name: [their / our for their, our in zip(rounds, ours, strict=True)]
        for name, rounds in theirs.items()
    }
    speedups = {name: median(values) for name, values in ratios.items()}
    fastest = min(speedups, key=lambda name: speedups[name])
    against = fastest if case.against == FASTEST_PEER else case.against
    speedups[FASTEST_PEER] = speedups[fastest]
    return Row(
        algorithm="SHAKE256" if case.name == "shake256" else algorithm,
        backend=backend,
        case=case.name,
        speedup=speedups[against],
        against=against,
        spread=median(abs(ratio / speedups[against] - 1) for ratio in ratios[against]),
        speedup_over_openssl=speedups.get(OPENSSL),
        microseconds=median(ours),
        peer_microseconds={peer: median(theirs[peer]) for peer in case.peers},
        targets=[
            Target(name, least, speedups[name] >= least)
            for name, least in cases.targets(case, algorithm, backend).items()
        ],
    )
