"""PromQL over the daemons that a dashboard's `instance` variable selects."""

from __future__ import annotations


def series(metric: str, *matchers: str) -> str:
    return "pqsign_" + metric + "{" + ", ".join(['instance=~"$instance"', *matchers]) + "}"


def total(expression: str, by: str = "") -> str:
    return f"sum by ({by}) ({expression})" if by else f"sum({expression})"


def rate(counter: str, *matchers: str, by: str = "") -> str:
    return total(f"rate({series(counter, *matchers)}[$__rate_interval])", by)


def active(expression: str) -> str:
    """Every series exists from the start, so this leaves out those that are idle."""
    return f"({expression} > 0)"


def ratio(part: str, whole: str) -> str:
    return f"{part} / {active(whole)}"


def mean(histogram: str, by: str = "") -> str:
    return ratio(rate(f"{histogram}_sum", by=by), rate(f"{histogram}_count", by=by))


def quantile(fraction: float, histogram: str, by: str = "") -> str:
    buckets = rate(f"{histogram}_bucket", by=f"le, {by}" if by else "le")
    # An idle histogram gives NaN, which fails the comparison.
    return f"histogram_quantile({fraction}, {buckets}) >= 0"
