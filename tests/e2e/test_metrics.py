"""/metrics."""

import re
import time
from pathlib import Path

import pytest

import oracle
from harness import MIB, Daemon, fails, wait_until

DOCS = Path(__file__).resolve().parents[2] / "docs/metrics.md"


def series(daemon: Daemon) -> set[str]:
    return set(re.findall(r"^(pqsign_\S+) ", daemon.scrape(), re.MULTILINE))


def test_counters_are_exact(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a", allow_deterministic=True)
    item = {"key": "a", "message": b"m"}
    calls = [daemon.api.begin("Sign", **item) for _ in range(300)]
    calls += [daemon.api.begin("BatchSign", requests=[item] * 49 + [{}]) for _ in range(10)]
    for call in calls:
        call.result()
    signature = daemon.api.Sign(deterministic=True, **item).signature
    daemon.api.BatchVerify(requests=[item | {"signature": signature}, item, item])
    with fails("NOT_FOUND"):
        daemon.api.Sign(key="b", message=b"")

    metric, ours = daemon.metric, {"algorithm": "ML-DSA-65"}
    assert metric("pqsign_requests_total", method="Sign", code="OK") == 301
    assert metric("pqsign_requests_total", method="Sign", code="NOT_FOUND") == 1
    assert metric("pqsign_requests_total") == metric("pqsign_request_duration_seconds_count") == 314
    assert metric("pqsign_batch_items_total", method="BatchSign", code="OK") == 490
    assert metric("pqsign_batch_items_total", code="INVALID_ARGUMENT") == 10
    assert metric("pqsign_batch_size_bucket", method="BatchSign", le="32") == 0
    assert metric("pqsign_batch_size_bucket", method="BatchSign", le="64") == 10
    assert metric("pqsign_sign_duration_seconds_count", **ours) == 791
    assert metric("pqsign_sign_attempts_count", **ours) == 791
    assert metric("pqsign_sign_attempts_sum") == 791 + metric(
        "pqsign_sign_rejections_total", **ours
    )
    assert metric("pqsign_hedged_signatures_total", **ours) == 790
    assert metric("pqsign_verifications_total", result="valid", **ours) == 1
    assert metric("pqsign_verifications_total", result="invalid", **ours) == 2
    assert metric("pqsign_queue_duration_seconds_count") == metric("pqsign_turn_size_sum") == 794
    assert metric("pqsign_cache_lookups_total", cache="stored_keys") == 795
    assert metric("pqsign_queue_depth") == 0
    wait_until(lambda: metric("pqsign_pending_bytes") == 0, "the last reply to leave")


@pytest.mark.parametrize("algorithm", oracle.ALGORITHMS)
def test_attempts_agree_with_theory(daemon: Daemon, algorithm: str) -> None:
    daemon.api.KeyGen(name="a", algorithm=algorithm)
    for _ in range(24):
        daemon.api.BatchSign(requests=[{"key": "a", "message": b""}] * 512)
    mean = daemon.metric("pqsign_hedged_attempts_total") / (24 * 512)
    # 5% is six standard errors.
    expected = daemon.metric("pqsign_sign_expected_attempts", algorithm=algorithm)
    assert mean == pytest.approx(expected, rel=0.05)
    for reason in ("r0", "z"):
        assert daemon.metric("pqsign_sign_rejections_total", algorithm=algorithm, reason=reason) > 0


def test_public_keys_are_cached_up_to_a_bound(daemon: Daemon) -> None:
    for number in (*range(600), 599, 598, 0):
        daemon.api.Verify(public_key=number.to_bytes(1312), algorithm="ML-DSA-44", message=b"")
    assert daemon.metric("pqsign_cache_entries", cache="public_keys") == 512
    assert daemon.metric("pqsign_cache_lookups_total", cache="public_keys", result="hit") == 2


def test_no_caller_creates_a_series(daemon: Daemon) -> None:
    before = series(daemon)
    daemon.api.KeyGen(name="my-key")
    daemon.api.Sign(key="my-key", message=b"")
    with fails("INVALID_ARGUMENT"):
        daemon.api.KeyGen(name="b", algorithm='x"} 1\n')
    with fails("UNIMPLEMENTED"):
        daemon.api.channel.unary_unary("/pqsign.v1.KeyService/Export")(b"")
    assert series(daemon) == before
    assert "my-key" not in daemon.scrape()


def test_the_manual_lists_exactly_the_metrics(new_daemon, postgres) -> None:
    daemon = new_daemon(postgres=postgres).start()  # A replica has them all.
    served = set(re.findall(r"^# TYPE (pqsign_\w+) (\w+)", daemon.scrape(), re.MULTILINE))
    assert set(re.findall(r"^\| `(pqsign_\w+)` \| (\w+)", DOCS.read_text(), re.MULTILINE)) == served


def test_an_idle_daemon_is_small_and_asleep(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    daemon.api.Sign(key="a", message=b"")
    assert daemon.memory_use("VmRSS") < 50 * MIB

    def used_no_cpu() -> bool:
        def ticks() -> list[str]:
            return Path(f"/proc/{daemon.pid}/stat").read_text().split()[13:15]

        before = ticks()
        time.sleep(0.3)
        return ticks() == before

    wait_until(used_no_cpu, "the daemon to sleep")
