"""At ten times the usual size, CPU time and memory grow no faster than the job.

Each measure takes a size, and returns the CPU time of some job and the daemon's peak memory.
"""

import contextlib
import random
import resource
from collections.abc import Callable
from typing import NamedTuple

import pytest

from audit_log import segments
from custody import ok
from guarded import Guarded, rule
from harness import MIB, Daemon, all_keys
from test_backup import clone_key
from usage import Cost, cpu_seconds, run_capped

ITEM = {"key": "release/a", "message": b"m"}

# Work that is quadratic would take 100 times as long, and work that should be constant 10.
CONSTANT, LINEAR = 4, 30
NOISE_SECONDS = 0.02
NOISE_BYTES = 12 * MIB


class Job(NamedTuple):
    cpu_seconds: float
    most_growth: int


Jobs = dict[str, Job]


def timed(daemon: Daemon, growth: int, work: Callable[[], object]) -> Job:
    with Cost(daemon) as cost:
        work()
    return Job(cost.cpu_seconds, growth)


def keys(guarded: Guarded, count: int) -> Jobs:
    daemon = guarded.daemon.start()
    daemon.api.KeyGen(name="a", algorithm="ML-DSA-44")
    ok(daemon, "backup", "init", "recovery")
    daemon.stop()
    clone_key(daemon, count)
    api = daemon.start("--key-cache-size=16").api
    names = [f"k{i:06}" for i in random.Random(1).sample(range(count), 200)]
    cold = [{"key": name, "message": b""} for name in names]
    return {
        "start": Job(cpu_seconds(daemon.pid), LINEAR),
        "cold signing": timed(daemon, CONSTANT, lambda: api.BatchSign(requests=cold)),
        "rotation": timed(daemon, CONSTANT, lambda: [api.RotateKey(name=n) for n in names[:30]]),
        "disabling": timed(daemon, CONSTANT, lambda: [api.DisableKey(name=n) for n in names[:30]]),
        "listing": timed(daemon, LINEAR, lambda: sum(1 for _ in all_keys(api))),
        "backup": timed(daemon, LINEAR, lambda: sum(1 for _ in api.Backup())),
    }


def rules(guarded: Guarded, count: int) -> Jobs:
    others = [rule(f"r{i}", f"team-{i}/*", "sign", rate="9/day") for i in range(count - 1)]
    every = [*others, rule("last", "release/*", "sign")]
    daemon = guarded.start(*every).daemon
    known = guarded.holder("last")
    return {
        "reload": timed(daemon, LINEAR, lambda: guarded.reload(*every)),
        "signing": timed(daemon, CONSTANT, lambda: [known.Sign(**ITEM) for _ in range(100)]),
        "new callers": timed(
            daemon, LINEAR, lambda: [guarded.holder("last").Sign(**ITEM) for _ in range(10)]
        ),
    }


def connections(guarded: Guarded, count: int) -> Jobs:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    daemon = guarded.start().daemon
    clients = [daemon.connect() for _ in range(count)]

    def from_each() -> None:
        for call in [api.begin("Sign", **ITEM) for api in clients]:
            call.result()

    return {
        "connecting": timed(daemon, LINEAR, from_each),
        "a call on each": timed(daemon, LINEAR, from_each),
        "calls on one": timed(
            daemon, CONSTANT, lambda: [daemon.api.Sign(**ITEM) for _ in range(100)]
        ),
    }


def message(guarded: Guarded, size: int) -> Jobs:
    daemon = guarded.start().daemon
    whole = ITEM | {"message": bytes(size)}
    parts = [{"header": {"key": "release/a"}}, *[{"chunk": bytes(size // 25)}] * 100]
    (daemon.home / "file").write_bytes(bytes(4 * size))
    command = run_capped(daemon, "pqsign sign --key release/a file", 48 * MIB)
    assert command.status == 0, command
    return {
        "Sign": timed(daemon, LINEAR, lambda: daemon.api.Sign(**whole)),
        "upload": timed(daemon, LINEAR, lambda: daemon.api.upload(parts)),
        "pqsign sign": Job(command.cpu_seconds, LINEAR),
    }


def log(guarded: Guarded, batches: int) -> Jobs:
    daemon = guarded.daemon.start("--audit-segment-mib=1")
    daemon.api.KeyGen(name="release/a", algorithm="ML-DSA-44")
    for _ in range(batches):
        daemon.api.BatchSign(requests=[ITEM] * 512)
    daemon.stop()
    api = daemon.start().api
    start = Job(cpu_seconds(daemon.pid), CONSTANT)
    command = run_capped(daemon, f"pqsign audit verify {daemon.audit_dir}", 24 * MIB)
    assert command.status == 0, command
    assert sum(file.stat().st_size for file in segments(daemon)) < 20_000 + 300 * 512 * batches
    return {
        "start": start,
        "signing": timed(daemon, CONSTANT, lambda: [api.Sign(**ITEM) for _ in range(100)]),
        "pqsign audit verify": Job(command.cpu_seconds, LINEAR),
    }


def measured(measure: Callable[[Guarded, int], Jobs], size: int) -> tuple[Jobs, int]:
    with contextlib.closing(Daemon()) as daemon:
        guarded = Guarded(daemon)
        with contextlib.closing(guarded.issuer):
            return measure(guarded, size), daemon.memory_use("VmHWM")


@pytest.mark.parametrize(
    ("measure", "usual", "bytes_each"),
    [
        (keys, 1000, 0),
        (rules, 100, 32_000),
        (connections, 20, 150_000),
        (message, 16 * MIB // 10, 4),
        (log, 4, 0),
        pytest.param(keys, 10_000, 0, marks=pytest.mark.long),
        pytest.param(connections, 100, 150_000, marks=pytest.mark.long),
        pytest.param(log, 100, 0, marks=pytest.mark.long),
    ],
)
def test_ten_times(measure: Callable[[Guarded, int], Jobs], usual: int, bytes_each: int) -> None:
    (small, small_peak), (large, large_peak) = (measured(measure, n) for n in (usual, 10 * usual))
    print(f"peak memory: {small_peak / MIB:.0f} MiB, then {large_peak / MIB:.0f}")
    for name, job in small.items():
        print(f"{name}: {job.cpu_seconds * 1000:.0f} ms, then {large[name].cpu_seconds * 1000:.0f}")
        assert large[name].cpu_seconds < job.most_growth * job.cpu_seconds + NOISE_SECONDS, name
    assert large_peak < small_peak + 9 * usual * bytes_each + NOISE_BYTES
