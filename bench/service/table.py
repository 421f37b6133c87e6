"""The rows as text."""

from __future__ import annotations

from bench.service.figures import FIGURES, Row

_LINE = "{:<45}{:<9}{:>7} {:<4}{:<16}{}"
HEADER = _LINE.format("figure", "back end", "median", "", "range", "target")


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _verdict(row: Row) -> str:
    if row.met is None:
        return ""
    bound = f"<= {row.at_most:g}" if row.at_least is None else f">= {row.at_least:g}"
    return f"{bound} {'met' if row.met else 'MISSED'}"


def lines(row: Row) -> str:
    spread = f"{_number(min(row.rounds))} to {_number(max(row.rounds))} "
    title = FIGURES[row.figure].title
    first = _LINE.format(title, row.backend, _number(row.value), row.unit, spread, _verdict(row))
    readings = "  ".join(f"{name} {_number(value)}" for name, value in row.readings.items())
    return f"{first.rstrip()}\n    {readings}".rstrip()


def footer(rows: list[Row]) -> str:
    met = [row.met for row in rows if row.met is not None]
    return f"{sum(met)} of {len(met)} targets met."
