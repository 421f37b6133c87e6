"""One feature's time through one door, and how far that is from its reference."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

Timer = Callable[[], float]  # Takes one turn, and gives seconds.

_LINE = "{:>8}  {:<52}{:>10}{:>10}  {}"
HEADER = _LINE.format("distance", "feature", "ours", "theirs", "reference")


def _time(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs" if seconds < 0.001 else f"{seconds * 1e3:.1f} ms"


@dataclass(frozen=True)
class Row:
    distance: float
    feature: str
    ours: float
    theirs: float
    reference: str

    def __str__(self) -> str:
        times = _time(self.ours), _time(self.theirs)
        return _LINE.format(f"{self.distance:.2f}x", self.feature, *times, self.reference)


def compare(feature: str, ours: Timer, reference: str, theirs: Timer, rounds: int) -> Row:
    """The two take turns, in a new order each round. The first round only warms up."""
    times: dict[Timer, list[float]] = {ours: [], theirs: []}
    for _ in range(1 + rounds):
        for timer in random.sample(list(times), 2):
            times[timer].append(timer())
    mine, other = times[ours][1:], times[theirs][1:]
    distance = median(a / b for a, b in zip(mine, other, strict=True))
    return Row(distance, feature, median(mine), median(other), reference)
