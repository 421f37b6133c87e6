"""The rows as text."""

from __future__ import annotations

from bench.core.cases import OPENSSL, PEERS
from bench.core.rows import Row, Target

_LINE = "{:<11} {:<15}{:<9}{:>7}{:>10}{:>7}{:>8}{:>10} {:<5}{:<10}{:>10}  {}"
HEADER = _LINE.format(
    "algorithm",
    "case",
    "back end",
    "pqsign",
    *PEERS,
    "speed-up",
    "",
    "over",
    "vs OpenSSL",
    "target",
)


def _number(value: float | None, unit: str = "") -> str:
    return "-" if value is None else f"{value:.1f}{unit}"


def _verdict(target: Target) -> str:
    whom = f" {OPENSSL}" if target.against == OPENSSL else ""
    return f"{target.speedup:g}x{whom} {'met' if target.met else 'MISSED'}"


def line(row: Row) -> str:
    return _LINE.format(
        row.algorithm,
        row.case,
        row.backend,
        _number(row.microseconds),
        *(_number(row.peer_microseconds.get(peer)) for peer in PEERS),
        f"{row.speedup:.2f}x",
        f"±{row.spread:.0%}",
        row.against,
        _number(row.speedup_over_openssl, "x"),
        ", ".join(map(_verdict, row.targets)),
    ).rstrip()


def footer(rows: list[Row]) -> str:
    met = [target.met for row in rows for target in row.targets]
    return f"{sum(met)} of {len(met)} targets met."
