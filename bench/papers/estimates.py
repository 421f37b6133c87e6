"""Estimates from a sample, each with the half-width of its 95% confidence interval."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_Z = statistics.NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    margin: float


def mean(sample: Sequence[float]) -> Estimate:
    margin = _Z * statistics.stdev(sample) / math.sqrt(len(sample))
    return Estimate(statistics.fmean(sample), margin)


def median(sample: Sequence[float]) -> Estimate:
    """The interval lies between two order statistics, so it assumes no distribution."""
    ordered = sorted(sample)
    rank = max(0, math.floor((len(ordered) - _Z * math.sqrt(len(ordered))) / 2))
    return Estimate(statistics.median(ordered), (ordered[-1 - rank] - ordered[rank]) / 2)
