"""The cases. Each plays one round of turns, and yields a sample for each figure and back end."""

from __future__ import annotations

import contextlib
import functools
import random
import time
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from bench.core.cases import AWS_LC
from bench.service import servers, turns
from bench.service.figures import Sample
from bench.service.servers import Server
from bench.service.turns import Turn
from tools.postgres import Postgres

Round = Iterator[tuple[str, str, Sample]]
A = TypeVar("A")
B = TypeVar("B")


class Rig(contextlib.ExitStack):
    """The servers that last from round to round. Each starts and warms up on first use."""

    def __init__(self, backends: list[str]) -> None:
        super().__init__()
        self.backends = backends
        self._replicas: dict[tuple[str, int, int], Server] = {}

    @functools.cached_property
    def daemons(self) -> Mapping[str, Server]:
        started = {name: self.enter_context(servers.daemon(name)) for name in self.backends}
        for daemon in started.values():
            turns.unary(daemon)
        return started

    @functools.cached_property
    def empty(self) -> Server:
        server = self.enter_context(servers.empty())
        turns.load(server, check_percent=0)
        return server

    @functools.cached_property
    def vault(self) -> Server:
        server = self.enter_context(servers.vault())
        turns.vault(server)
        return server

    @functools.cached_property
    def postgres(self) -> Postgres:
        return self.enter_context(contextlib.closing(Postgres()))

    def replicas(self, backend: str, count: int, workers: int) -> Server:
        key = backend, count, workers
        if key not in self._replicas:
            started = servers.replicas(backend, self.postgres, count, f"--workers={workers}")
            self._replicas[key] = self.enter_context(started)
            turns.batches(self._replicas[key])
        return self._replicas[key]

    def beside(
        self, ours: Callable[[Server], A], theirs: Callable[[], B]
    ) -> Iterator[tuple[str, A, B]]:
        """A turn for each daemon and one for what they are compared with, in a new order."""
        order = random.sample(self.backends, len(self.backends))
        split = random.randint(0, len(order))
        results = {name: ours(self.daemons[name]) for name in order[:split]}
        other = theirs()
        results |= {name: ours(self.daemons[name]) for name in order[split:]}
        return ((name, results[name], other) for name in self.backends)


def _readings(turn: Turn, prefix: str = "") -> dict[str, float]:
    return {
        f"{prefix}per_second": turn.rate,
        f"{prefix}server_us": turn.server_us,
        f"{prefix}client_us": turn.client_us,
    }


def _over_aws_lc(figure: str, client: Callable[[Server], Turn], rig: Rig) -> Round:
    for backend, ours, peer_us in rig.beside(client, lambda: turns.in_process_us(AWS_LC)):
        ratio = peer_us / ours.server_us
        yield figure, backend, {"value": ratio, **_readings(ours), "aws_lc_rs_us": peer_us}


def _vault(rig: Rig) -> Round:
    for backend, ours, vault in rig.beside(turns.unary, lambda: turns.vault(rig.vault)):
        readings = _readings(ours) | _readings(vault, "vault_")
        yield "vault", backend, {"value": ours.rate / vault.rate, **readings}


def _empty(rig: Rig) -> Round:
    # Zeros would not pass a check.
    busy = functools.partial(turns.load, concurrency=turns.CALLERS, check_percent=0)
    for backend, ours, empty in rig.beside(busy, lambda: busy(rig.empty)):
        readings = {"server_us": ours.server_us, "empty_server_us": empty.server_us}
        yield "added-cpu", backend, {"value": ours.server_us - empty.server_us, **readings}
    alone = functools.partial(busy, concurrency=1, duration=turns.SECONDS / 2)
    for backend, ours, empty in rig.beside(alone, lambda: alone(rig.empty)):
        readings = {"p50_us": ours.p50_us, "empty_p50_us": empty.p50_us}
        yield "added-latency", backend, {"value": ours.p50_us - empty.p50_us, **readings}


def _tail(rig: Rig) -> Round:
    for backend, daemon in rig.daemons.items():
        rate = turns.unary(daemon).rate / 2
        pace = functools.partial(turns.load, rate=rate, duration=0.7, warm_up=0.1)
        # The empty call shows how much of the tail is gRPC's and the machine's.
        half, empty = pace(daemon), pace(rig.empty, check_percent=0)
        readings = {"per_second": half.rate, "p50_us": half.p50_us, "p99_us": half.p99_us}
        readings |= {"unsent": half.unsent, "empty_p99_over_p50": empty.p99_us / empty.p50_us}
        yield "tail", backend, {"value": half.p99_us / half.p50_us, **readings}


def _overload(rig: Rig) -> Round:
    for backend, daemon in rig.daemons.items():
        peak = max(turns.batches(daemon, n).rate for n in (turns.BATCH_CALLERS, turns.CALLERS))
        rate = 2 * peak / turns.BATCH
        flood = turns.load(daemon, batch=turns.BATCH, rate=rate, duration=1, may_refuse=True)
        readings = {"per_second": flood.rate, "peak_per_second": peak}
        readings |= {"refused": flood.refused, "unsent": flood.unsent}
        yield "overload", backend, {"value": flood.rate / peak, **readings}


def _footprint(rig: Rig) -> Round:
    for backend in rig.backends:
        with servers.daemon(backend) as daemon:
            yield "start", backend, {"value": daemon.start_seconds}
            yield "memory", backend, {"value": daemon.peak_mib()}
    # Of daemons that have worked, since a thread might spin only once it has been woken.
    before = {backend: daemon.cpu_seconds() for backend, daemon in rig.daemons.items()}
    time.sleep(1)
    for backend, daemon in rig.daemons.items():
        yield "idle", backend, {"value": 100 * (daemon.cpu_seconds() - before[backend])}


def _ghz(rig: Rig) -> Round:
    for backend, daemon in rig.daemons.items():
        for figure, client in (("ghz-batch", turns.batches), ("ghz-unary", turns.unary)):
            ours, ghz = client(daemon), turns.ghz(daemon, batched=client is turns.batches)
            readings = _readings(ours) | _readings(ghz, "ghz_")
            yield figure, backend, {"value": ours.server_us / ghz.server_us, **readings}


def _scaling(figure: str, count: int, workers: int, rig: Rig) -> Round:
    """`count` replicas with `workers` each, beside one with one. Each has the same load."""
    for backend in rig.backends:
        sets = {"one_": rig.replicas(backend, 1, 1), "": rig.replicas(backend, count, workers)}
        readings: dict[str, float] = {}
        for name, server in random.sample(list(sets.items()), 2):
            callers = turns.BATCH_CALLERS * len(server.pids)
            # Long enough that the handshakes, of which replicas have more, count for little.
            turn = turns.load(server, batch=turns.BATCH, concurrency=callers, duration=3)
            readings |= _readings(turn, name)
        ratio = readings["server_us"] / readings["one_server_us"]
        yield figure, backend, {"value": ratio, **dict(sorted(readings.items()))}


def _database(rig: Rig) -> Round:
    for backend in rig.backends:
        server = rig.replicas(backend, 3, 1)
        readings: dict[str, float] = {}
        for name, pace in (("slow_", {"rate": 2}), ("", {"concurrency": 3 * turns.BATCH_CALLERS})):
            before, began = rig.postgres.statements(server.database), time.perf_counter()
            turn = turns.load(server, may_refuse=False, batch=turns.BATCH, duration=3, **pace)
            made = rig.postgres.statements(server.database) - before
            readings[f"{name}statements_per_second"] = made / (time.perf_counter() - began)
            readings[f"{name}per_second"] = turn.rate
        ratio = readings["statements_per_second"] / readings["slow_statements_per_second"]
        yield "database", backend, {"value": ratio, **readings}


# Each with its usual number of rounds.
CASES: dict[str, tuple[Callable[[Rig], Round], int]] = {
    "batch": (functools.partial(_over_aws_lc, "batch", turns.batches), 7),
    "unary": (functools.partial(_over_aws_lc, "unary", turns.unary), 7),
    "vault": (_vault, 5),
    "empty": (_empty, 3),
    "tail": (_tail, 7),
    "overload": (_overload, 5),
    "footprint": (_footprint, 3),
    "ghz": (_ghz, 3),
    "workers": (functools.partial(_scaling, "workers", 1, 2), 5),
    "replicas": (functools.partial(_scaling, "replicas", 3, 1), 5),
    "database": (_database, 3),
}
