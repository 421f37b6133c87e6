"""What is reported, the target of each figure, and how rounds become a row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

BACKENDS = ("avx2", "avx512")


@dataclass(frozen=True)
class Figure:
    unit: str
    title: str
    at_least: Mapping[str, float] = field(default_factory=dict)  # By back end.
    at_most: float | None = None


FIGURES = {
    "batch": Figure("x", "Batches: per CPU second, over aws-lc-rs", {"avx2": 2.1, "avx512": 4.2}),
    "unary": Figure("x", "Unary: per CPU second, over aws-lc-rs", {"avx2": 1.2, "avx512": 1.7}),
    "vault": Figure("x", "Unary: rate, over Vault's", {"avx2": 2, "avx512": 2.5}),
    "added-cpu": Figure("us", "CPU added to an empty call, 32 callers"),
    "added-latency": Figure("us", "Latency added to an empty call, 1 caller"),
    "tail": Figure("x", "Half of capacity: p99 over the median", at_most=5),
    "overload": Figure(
        "x", "Twice capacity: good replies, over peak", dict.fromkeys(BACKENDS, 0.9)
    ),
    "start": Figure("s", "Time to start", at_most=1),
    "memory": Figure("MiB", "Memory once started", at_most=50),
    "idle": Figure("%", "CPU when idle, of one core", at_most=1),
    "ghz-batch": Figure("x", "Batches from ghz: per CPU second, over ours"),
    "ghz-unary": Figure("x", "Unary from ghz: per CPU second, over ours"),
    "workers": Figure("x", "CPU a signature: two workers, over one", at_most=1.1),
    "replicas": Figure("x", "CPU a signature: three replicas, over one", at_most=1.1),
    "database": Figure("x", "Database statements: at full load, over slow", at_most=1.1),
}

# One round's result: the figure as "value", and the readings that it comes from.
Sample = Mapping[str, float]


@dataclass(frozen=True)
class Row:
    figure: str
    backend: str
    value: float
    unit: str
    at_least: float | None
    at_most: float | None
    met: bool | None  # None if there is no target.
    rounds: list[float]
    readings: dict[str, float]


def summarise(name: str, backend: str, samples: Sequence[Sample]) -> Row:
    """Takes the median of the rounds' figures, never a ratio of readings from different rounds."""
    figure = FIGURES[name]
    readings = {key: median(sample[key] for sample in samples) for key in samples[0]}
    value = readings.pop("value")
    least, most = figure.at_least.get(backend), figure.at_most
    met = value >= least if least is not None else value <= most if most is not None else None
    rounds = [sample["value"] for sample in samples]
    return Row(name, backend, value, figure.unit, least, most, met, rounds, readings)
