"""One short turn of signing, by each kind of client."""

from __future__ import annotations

import json
import resource
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from bench.core import measure
from bench.core.cases import DEFAULT_ALGORITHM
from bench.service import programs, servers
from bench.service.servers import Server
from tools.cache import ROOT

SECONDS = 0.4
CALLERS = 32
BATCH = 64
BATCH_CALLERS = 8
GHZ_CONFIG = ROOT / "client/load/ghz.json"


@dataclass(frozen=True)
class Turn:
    signatures: int
    seconds: float
    server_cpu: float
    client_cpu: float
    p50_us: float = 0
    p99_us: float = 0
    refused: int = 0  # Calls.
    unsent: int = 0

    @property
    def rate(self) -> float:
        return self.signatures / self.seconds

    @property
    def server_us(self) -> float:
        """CPU time for each signature, as is `client_us`."""
        return 1e6 * self.server_cpu / self.signatures

    @property
    def client_us(self) -> float:
        return 1e6 * self.client_cpu / self.signatures


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(server: Server, *command: str | Path, cwd: Path | None = None) -> tuple[Any, float, float]:
    """A client's JSON, and the CPU time that the server and the client took meanwhile."""
    server_before, client_before = server.cpu_seconds(), _children_cpu()
    output = server.run(*command, cwd=cwd)
    return json.loads(output), server.cpu_seconds() - server_before, _children_cpu() - client_before


def load(server: Server, *, may_refuse: bool = False, **flags: float | str) -> Turn:
    """`flags` are pqsign-load's. A warm-up would count towards the server's CPU time."""
    flags = {"duration": SECONDS, "warm_up": 0, **flags}
    options = (f"--{name.replace('_', '-')}={value}" for name, value in flags.items())
    report, cpu, _ = _run(server, programs.LOAD, "--json", "--address", server.address, *options)
    [run] = report["runs"]
    [sign] = run["operations"].values()
    refused = sign["call_errors"].pop("RESOURCE_EXHAUSTED", 0) if may_refuse else 0
    if errors := sign["call_errors"] | sign["item_errors"]:
        raise RuntimeError(f"calls failed: {errors}")
    return Turn(
        sign["items_ok"],
        run["seconds"],
        cpu,
        run["own_cpu_seconds"],
        sign["latency_us"]["p50"],
        sign["latency_us"]["p99"],
        refused,
        run["unsent"],
    )


def unary(server: Server) -> Turn:
    return load(server, concurrency=CALLERS)


def batches(server: Server, callers: int = BATCH_CALLERS) -> Turn:
    return load(server, batch=BATCH, concurrency=callers)


def run_ghz(server: Server, **changes: object) -> tuple[Any, float, float]:
    """With the configuration that users get, but for `changes`."""
    config = json.loads(GHZ_CONFIG.read_text())
    config |= {"host": server.address, "duration": f"{2 * SECONDS}s", "format": "json"}
    file = server.home / "ghz.json"
    file.write_text(json.dumps(config | changes))
    result = _run(server, programs.ghz(), "--config", file, cwd=servers.tls_dir(server.home))
    if errors := result[0]["errorDistribution"]:
        raise RuntimeError(f"calls failed: {errors}")
    return result


def ghz(server: Server, *, batched: bool) -> Turn:
    in_batches = {
        "call": "pqsign.v1.SigningService/BatchSign",
        "data": {"requests": [json.loads(GHZ_CONFIG.read_text())["data"]] * BATCH},
        "concurrency": BATCH_CALLERS,
    }
    before = server.signatures()
    report, *cpu = run_ghz(server, **(in_batches if batched else {}))
    # ghz does not look inside a reply, where items could have failed.
    signatures = report["count"] * (BATCH if batched else 1)
    if (made := server.signatures() - before) != signatures:
        raise RuntimeError(f"ghz asked for {signatures} signatures, and got {made}")
    return Turn(signatures, report["total"] / 1e9, cpu[0], cpu[1])


def vault(server: Server) -> Turn:
    arguments = (server.address, servers.VAULT_KEY, str(CALLERS), str(SECONDS))
    report, server_cpu, client_cpu = _run(server, programs.vault_load(), *arguments)
    return Turn(report["signatures"], report["seconds"], server_cpu, client_cpu)


def in_process_us(contender: str) -> float:
    """The time of a signature by one of the core benchmark's workers."""
    entry = measure.Entry(contender, "sign")
    with measure.start({contender: programs.in_process()[contender]}) as workers:
        return median(measure.alternate(workers, DEFAULT_ALGORITHM, [entry], rounds=5)[entry])
