"""`./run bench core`"""

from __future__ import annotations

import argparse
import dataclasses
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from bench.core import chart, contenders, measure, table
from bench.core.cases import ALGORITHMS, BACKENDS, CASES, DEFAULT_ALGORITHM, KEM_CASES, KEMS, Case
from bench.core.measure import Entry, Worker
from bench.core.rows import Row, rivals, summarise


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./run bench core",
        description="Measures the core beside aws-lc-rs, CIRCL and OpenSSL, on one core.",
    )
    only = parser.add_argument_group("filters")
    only.add_argument(
        "--algorithm", action="extend", nargs="+", type=str.upper, choices=ALGORITHMS + KEMS
    )
    only.add_argument("--backend", action="extend", nargs="+", type=str.lower, choices=BACKENDS)
    only.add_argument("--case", action="extend", nargs="+", choices=CASES | KEM_CASES)
    parser.add_argument("--rounds", type=int, default=32, help="default: %(default)s")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the rows")
    parser.add_argument(
        "--chart", type=Path, metavar="FILE", help=f"draw {DEFAULT_ALGORITHM}'s rows as an SVG"
    )
    return parser


def _cpu_name() -> str:
    return Path("/proc/cpuinfo").read_text().partition("model name\t: ")[2].partition("\n")[0]


def _measure(
    workers: Mapping[str, Worker],
    algorithm: str,
    cases: list[Case],
    backends: list[str],
    rounds: int,
) -> Iterator[Row]:
    """Cases with the same baseline share their rounds, and so the peers' times."""
    for baseline in dict.fromkeys(case.baseline for case in cases):
        pairs = [(case, name) for case in cases if case.baseline == baseline for name in backends]
        entries = {
            entry
            for case, backend in pairs
            for entry in (Entry(backend, case.name), *rivals(case, backend).values())
        }
        times = measure.alternate(workers, algorithm, entries, rounds)
        yield from (summarise(case, algorithm, backend, times) for case, backend in pairs)


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    plan = {
        algorithm: [
            case
            for case in (*CASES.values(), *KEM_CASES.values())
            if case.name in (options.case or [case.name]) and algorithm in case.algorithms
        ]
        for algorithm in options.algorithm or ALGORITHMS + KEMS
    }
    if options.rounds < 1 or not any(plan.values()):
        parser.error("these options leave nothing to measure")
    charted = [case for case in plan.get(DEFAULT_ALGORITHM, []) if case.name in chart.CHARTED]
    if options.chart and not charted:
        parser.error(f"--chart needs {DEFAULT_ALGORITHM}, and one of {', '.join(chart.CHARTED)}")

    ours, peers = contenders.build()
    if missing := [name for name in options.backend or BACKENDS if name not in ours]:
        if options.backend:
            parser.error(f"this CPU cannot run {', '.join(missing)}")
        print(f"Not measured, because this CPU cannot run it: {', '.join(missing)}")
    backends = [name for name in ours if name in (options.backend or ours)]

    print(f"Microseconds per operation on one core of {_cpu_name()}, {options.rounds} rounds\n")
    print(table.HEADER, flush=True)
    rows = []
    with measure.start(ours | peers) as workers:
        for algorithm, cases in plan.items():
            for row in _measure(workers, algorithm, cases, backends, options.rounds):
                print(table.line(row), flush=True)
                rows.append(row)
    print(f"\n{table.footer(rows)}")

    if options.json:
        options.json.write_text(json.dumps(list(map(dataclasses.asdict, rows)), indent=2) + "\n")
    if options.chart:
        options.chart.write_text(chart.draw(rows, DEFAULT_ALGORITHM, _cpu_name()), encoding="utf-8")
    return 0
