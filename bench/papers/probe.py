"""Asks worker.cc for measurements."""

from __future__ import annotations

import json
import math
import subprocess
import time
from typing import Any

from bench.core.measure import Worker
from bench.papers import estimates
from bench.papers.estimates import Estimate

CHUNK_NANOSECONDS = 1_000_000
WARM_UP = 8


class Probe:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        listing = self.ask("list")
        self.backends: list[str] = listing["backends"]
        self.vector_backends = [name for name in self.backends if name != "portable"]
        self.sizes: dict[str, dict[str, int]] = listing["sizes"]

    def ask(self, *words: object) -> Any:
        assert self._worker.stdin and self._worker.stdout
        print(*words, file=self._worker.stdin, flush=True)
        if not (answer := self._worker.stdout.readline()):
            raise subprocess.CalledProcessError(self._worker.wait(), self._worker.args)
        return json.loads(answer)

    def ratio(
        self, backend: str, operation: str, scheme: str, baseline: str, seconds: float
    ) -> Estimate:
        """The time of `scheme` over that of `baseline`: the median of many pairs of chunks."""

        def chunk(name: str, count: int) -> int:
            return int(self.ask("time", backend, name, operation, count))

        order = [scheme, baseline]
        fastest = min(chunk(name, WARM_UP) for name in order) / WARM_UP
        count = math.ceil(CHUNK_NANOSECONDS / fastest)
        ratios: list[float] = []
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline or len(ratios) < 20:
            times = {name: chunk(name, count) for name in order}
            ratios.append(times[scheme] / times[baseline])
            order.reverse()
        return estimates.median(ratios)
