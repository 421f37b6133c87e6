"""Under mixed traffic, memory and descriptors stay flat and every signature verifies."""

import os
import statistics
import time

import pytest

from audit_log import logged_challenges, segments, verify
from guarded import Guarded
from harness import MIB, wait_until
from traffic import Traffic
from usage import cpu_seconds, descriptors

ARENAS = len(os.sched_getaffinity(0))
MEMORY_MARGIN = 4 * MIB * ARENAS  # What each may keep spare at a given moment.


def cpu_used(daemon_pid: int) -> float:
    return cpu_seconds(daemon_pid) + sum(os.times()[:4])


def soak(traffic: Traffic, *, least_rounds: int, seconds: int, cores: float) -> float:
    """Uses up to `cores`. Returns the rise in memory from the second quarter to the last."""
    daemon = traffic.daemon
    memory: list[int] = []
    open_files: list[int] = []
    began, cpu_before = time.monotonic(), cpu_used(daemon.pid)
    while len(memory) < least_rounds or time.monotonic() < began + seconds:
        traffic.round()
        time.sleep(max(0, began + (cpu_used(daemon.pid) - cpu_before) / cores - time.monotonic()))
        memory.append(daemon.memory_use("RssAnon"))
        open_files.append(descriptors(daemon.pid))

    size = len(memory) // 4
    quarters = [slice(i * size, (i + 1) * size) for i in range(4)]
    print(
        f"{len(memory)} rounds, {len(traffic.challenges)} signatures, {traffic.connections} "
        f"visits, {len(segments(daemon))} segments. Medians by quarter:",
        *(f"{statistics.median(memory[q]) / MIB:.1f} MiB" for q in quarters),
        *(f"{statistics.median(open_files[q]):.0f} descriptors" for q in quarters),
        sep="\n",
    )
    warm = quarters[1]
    most_files = statistics.median(open_files[warm])  # Fewer while a client reconnects.
    most_memory = min(memory[warm]) + MEMORY_MARGIN
    wait_until(lambda: descriptors(daemon.pid) <= most_files, "descriptors to be closed")
    wait_until(lambda: daemon.memory_use("RssAnon") <= most_memory, "memory to come back")
    wait_until(lambda: daemon.metric("pqsign_pending_bytes") == 0, "the budget to come back")

    assert daemon.stop() == 0
    verify(daemon)
    assert set(traffic.challenges) <= logged_challenges(daemon)
    return statistics.median(memory[quarters[3]]) - statistics.median(memory[warm])


def test_a_few_rounds(guarded: Guarded) -> None:
    soak(Traffic(guarded, seed=9), least_rounds=8, seconds=0, cores=8)


@pytest.mark.long
def test_twenty_minutes(guarded: Guarded) -> None:
    traffic = Traffic(guarded, seed=9)
    traffic.fill_caches()
    assert soak(traffic, least_rounds=100, seconds=20 * 60, cores=0.25) <= MEMORY_MARGIN / 2
