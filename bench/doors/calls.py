"""The daemon's CPU time for each item of a gRPC call, beside what it cannot go below."""

from __future__ import annotations

import base64
import functools
import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass

from bench.doors.row import Row, compare
from bench.papers.probe import Probe
from bench.service import programs, servers, turns
from bench.service.servers import Server

MIB = 1 << 20
COMPOSITES = ("MLDSA65-Ed25519-SHA512", "MLDSA65-ECDSA-P384-SHA512")


@dataclass(frozen=True)
class Load:
    operation: str
    algorithm: str = "ML-DSA-65"
    batch: int = 0
    keys: int = 1
    message_size: int = 32
    cold: bool = False  # There are more keys than the daemon keeps resident.

    def __str__(self) -> str:
        extras = {
            f"batch of {self.batch}": self.batch,
            f"{self.keys:,} keys": self.keys > 1,
            f"{self.message_size >> 10:,} KiB": self.message_size > 32,
        }
        return ", ".join([f"{self.operation} {self.algorithm}", *filter(extras.get, extras)])


LOADS = (
    *(Load(op, batch=batch) for op in ("sign", "verify") for batch in (0, 7, 500)),
    *(Load(op, message_size=size) for op in ("sign", "verify") for size in (20_000, MIB)),
    *(Load(op, name, batch=50) for op in ("sign", "verify") for name in COMPOSITES),
    Load("sign", "ML-DSA-87", batch=50),
    Load("sign", "Dilithium3", batch=50),
    Load("sign", batch=50, keys=900),
    Load("sign", batch=50, keys=3000, cold=True),
    Load("verify", batch=50, keys=3000, cold=True),
    Load("keygen"),
)


def _daemon_seconds(daemon: Server, load: Load) -> float:
    flags = {name: value for name, value in vars(load).items() if name != "cold"}
    # The client's own start, at which it looks up every key, is taken off. With many keys that
    # costs more than a usual turn, whose figure its noise would swamp.
    start = turns.load(daemon, count=1, **flags)
    flags["duration"] = max(turns.SECONDS, load.keys / 1000)
    callers = turns.BATCH_CALLERS if load.batch else turns.CALLERS
    turn = turns.load(daemon, concurrency=callers, **flags)
    return (turn.server_cpu - start.server_cpu) / (turn.signatures - start.signatures)


def _floor_seconds(probe: Probe, empty: Server, load: Load) -> float:
    """The library's time, the hash of the message, and a share of an empty call."""
    operation = f"{load.operation}-cold" if load.cold else load.operation
    library: int = probe.ask("time", probe.backends[-1], load.algorithm, operation, 200)
    began = time.process_time()
    hashlib.shake_256(bytes(load.message_size)).digest(64)
    hashing = time.process_time() - began if load.message_size > 32 else 0
    call = turns.load(empty, check_percent=0, message_size=load.message_size, duration=0.2)
    return library / 200e9 + hashing + call.server_us / 1e6 / max(load.batch, 1)


def _kem_seconds(daemon: Server, method: str, request: dict[str, str]) -> float:
    report, cpu, _ = turns.run_ghz(daemon, call=f"pqsign.v1.KemService/{method}", data=request)
    return cpu / int(report["count"])


def rows(probe: Probe, rounds: int) -> Iterator[Row]:
    reference = "the library and an empty call"
    with servers.daemon("auto") as daemon, servers.empty() as empty:
        for load in LOADS:
            ours = functools.partial(_daemon_seconds, daemon, load)
            floor = functools.partial(_floor_seconds, probe, empty, load)
            yield compare(f"gRPC: {load}", ours, reference, floor, rounds)
        for kem in ("ML-KEM-768", "X-Wing"):
            daemon.run(programs.CLI, "key", "create", kem, "--algorithm", kem)
            daemon.run(programs.CLI, "encapsulate", "--key", kem, f"{kem}.ct")
            ciphertext = base64.b64encode((daemon.home / f"{kem}.ct").read_bytes()).decode()
            requests = {"Encapsulate": {}, "Decapsulate": {"ciphertext": ciphertext}}
            for method, fields in requests.items():
                load = Load(method.lower(), kem)
                ours = functools.partial(_kem_seconds, daemon, method, {"key": kem} | fields)
                floor = functools.partial(_floor_seconds, probe, empty, load)
                yield compare(f"gRPC: {load}", ours, reference, floor, rounds)
