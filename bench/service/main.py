"""`./run bench service`"""

from __future__ import annotations

import argparse
import collections
import dataclasses
import json
import os
from pathlib import Path

from bench.service import programs, table
from bench.service.cases import CASES, Rig
from bench.service.figures import BACKENDS, Row, Sample, summarise


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./run bench service",
        description="Measures the daemon over mutual TLS, beside aws-lc-rs, Vault and bare gRPC.",
    )
    only = parser.add_argument_group("filters")
    only.add_argument("--backend", nargs="+", action="extend", choices=BACKENDS, type=str.lower)
    only.add_argument("--case", nargs="+", action="extend", choices=CASES)
    parser.add_argument("--rounds", type=int, help="of every case; by default from 3 to 7")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the rows")
    return parser


def _measure(rig: Rig, case: str, rounds: int | None) -> list[Row]:
    play, usual_rounds = CASES[case]
    samples: dict[tuple[str, str], list[Sample]] = collections.defaultdict(list)
    for _ in range(rounds or usual_rounds):
        for figure, backend, sample in play(rig):
            samples[figure, backend].append(sample)
    return [summarise(*key, samples[key]) for key in sorted(samples)]


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")
    cases = [case for case in CASES if case in (options.case or CASES)]
    wanted = [name for name in BACKENDS if name in (options.backend or BACKENDS)]
    backends = [name for name in wanted if name in programs.in_process()]
    for name in sorted(set(wanted) - set(backends)):
        print(f"Not measured, because this CPU cannot run it: {name}")
    if not backends:
        return 2

    # No compiler may run between two turns.
    programs.build_ours()
    if "vault" in cases:
        programs.vault()
        programs.vault_load()
    if "ghz" in cases:
        programs.ghz()

    cores = len(os.sched_getaffinity(0))
    print(f"ML-DSA-65 over mutual TLS. Servers and clients share {cores} CPUs.\n\n{table.HEADER}")
    rows = []
    with Rig(backends) as rig:
        for case in cases:
            for row in _measure(rig, case, options.rounds):
                print(table.lines(row), flush=True)
                rows.append(row)
    print(f"\n{table.footer(rows)}")
    if options.json:
        options.json.write_text(json.dumps([dataclasses.asdict(r) for r in rows], indent=2) + "\n")
    return 0
