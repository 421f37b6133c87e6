"""Times workers in short alternating chunks, so that a change in the machine hits all alike."""

from __future__ import annotations

import contextlib
import math
import os
import random
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

CHUNK_MICROSECONDS = 10_000
BATCH = 64  # Every chunk is a whole number of these.

Worker = subprocess.Popen[str]


class Entry(NamedTuple):
    contender: str
    operation: str


def spawn(command: list[str | Path]) -> Worker:
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@contextlib.contextmanager
def start(commands: Mapping[str, list[str | Path]]) -> Iterator[dict[str, Worker]]:
    """Runs the workers on one core. They end when their input is closed."""
    cores = os.sched_getaffinity(0)
    with contextlib.ExitStack() as stack:
        os.sched_setaffinity(0, {max(cores)})  # The workers inherit this.
        stack.callback(os.sched_setaffinity, 0, cores)
        yield {name: stack.enter_context(spawn(command)) for name, command in commands.items()}


def _microseconds_each(worker: Worker, operation: str, algorithm: str, count: int) -> float:
    assert worker.stdin and worker.stdout
    print(operation, algorithm, count, file=worker.stdin, flush=True)
    nanoseconds = worker.stdout.readline()
    if not nanoseconds:
        raise subprocess.CalledProcessError(worker.wait(), worker.args)
    return int(nanoseconds) / count / 1000


def alternate(
    workers: Mapping[str, Worker], algorithm: str, entries: Iterable[Entry], rounds: int
) -> dict[Entry, list[float]]:
    """Each entry's mean microseconds per operation, in each round."""

    def chunk(entry: Entry, count: int) -> float:
        return _microseconds_each(workers[entry.contender], entry.operation, algorithm, count)

    counts = {}
    for entry in entries:
        warm = min(chunk(entry, BATCH), chunk(entry, BATCH))
        counts[entry] = BATCH * math.ceil(CHUNK_MICROSECONDS / warm / BATCH)
    times: dict[Entry, list[float]] = {entry: [] for entry in counts}
    for _ in range(rounds):
        # In a new order, so that nobody always inherits the same caches and clock speed.
        for entry in random.sample(list(counts), len(counts)):
            # Discarded: after the others' turns, CIRCL takes some 10 ms to reach its full speed.
            chunk(entry, counts[entry])
            times[entry].append(chunk(entry, counts[entry]))
    return times
