"""`pqsign-load` against the real daemon. Every run is short, and on this machine."""

import contextlib
import json
import os
import pty
import signal
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest
from google.protobuf import json_format

from api import TIMEOUT_SECONDS, request
from harness import Daemon, wait_until

SIGNATURES = "pqsign_sign_attempts_count"


@contextlib.contextmanager
def started(daemon: Daemon, flags: str, stderr: int = subprocess.PIPE) -> Iterator[Any]:
    with subprocess.Popen(
        ["pqsign-load", *flags.split()],
        env=daemon.env,
        cwd=daemon.home,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process: Any, status: int = 0) -> str:
    """Returns all that the process wrote."""
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == status, stderr
    return str(stdout + (stderr or ""))


def load(daemon: Daemon, flags: str, status: int = 0) -> str:
    with started(daemon, flags) as process:
        return finish(process, status)


def one_run(daemon: Daemon, flags: str) -> Any:
    (run,) = json.loads(load(daemon, f"--json {flags}"))["runs"]
    return run


def counted(daemon: Daemon, name: str) -> float:
    return daemon.metric(name) if f"\n{name}{{" in daemon.scrape() else 0


@pytest.mark.parametrize("batch", [0, 1, 16])
def test_counts_agree_with_the_daemon(daemon: Daemon, batch: int) -> None:
    flags = f"--count 50 --batch {batch} --keys 3 --message-size 0,5,2000 --check-percent 100"
    sign = one_run(daemon, flags)["operations"]["sign"]
    items = 50 * max(batch, 1)
    assert (sign["calls"], sign["items_ok"], sign["checked"], sign["wrong"]) == (
        50,
        items,
        items,
        0,
    )
    assert sign["call_errors"] == sign["item_errors"] == {}
    assert daemon.metric(SIGNATURES) == items
    assert len(daemon.api.ListKeys().keys) == 3
    latencies = list(sign["latency_us"].values())
    assert latencies == sorted(latencies)
    assert sign["failed_latency_us"] is None


@pytest.mark.parametrize("batch", [0, 8])
def test_a_mix_over_tls(new_daemon: Callable[..., Daemon], batch: int) -> None:
    daemon = new_daemon().start_with_tls()
    run = one_run(
        daemon,
        f"--address {daemon.tls_address} --connections 3 --operation sign=6,verify=3,keygen "
        f"--algorithm ml-dsa-44 --keys 2 --message-size 1,100 --count 100 --batch {batch}",
    )
    calls = {name: counts["calls"] for name, counts in run["operations"].items()}
    assert calls == pytest.approx({"sign": 60, "verify": 30, "keygen": 10}, abs=2)
    assert run["total"]["items_ok"] == (100 - calls["keygen"]) * max(batch, 1) + calls["keygen"]
    assert 0 < run["operations"]["sign"]["checked"] < 10
    keys = daemon.api.ListKeys().keys
    assert [key.algorithm for key in keys] == ["ML-DSA-44"] * (2 + calls["keygen"])


def test_a_warm_up_is_sent_but_not_reported(daemon: Daemon) -> None:
    assert one_run(daemon, "--count 20 --warm-up 50")["total"]["calls"] == 20
    assert daemon.metric(SIGNATURES) == 40


def test_an_open_loop_accounts_for_every_call_that_was_due(daemon: Daemon) -> None:
    run = one_run(daemon, "--rate 1000000 --max-in-flight 2 --duration 0.2 --warm-up 0")
    assert run["unsent"] > 0
    assert run["total"]["calls"] + run["unsent"] == 200_000
    assert run["total"]["calls"] == daemon.metric(SIGNATURES)
    # The calls queue up in the load generator, and each one's latency includes that wait.
    for percentile, lag in run["send_lag_us"].items():
        assert run["operations"]["sign"]["latency_us"][percentile] >= lag


@pytest.mark.parametrize(
    ("fault", "code"), [(signal.SIGKILL, "UNAVAILABLE"), (signal.SIGSTOP, "DEADLINE_EXCEEDED")]
)
def test_errors_are_counted_by_code(daemon: Daemon, fault: signal.Signals, code: str) -> None:
    # More callers than a connection carries, so some call is always unanswered.
    flags = "--json --concurrency 300 --duration 50 --warm-up 0 --timeout 5"
    with started(daemon, flags) as process:
        wait_until(lambda: counted(daemon, SIGNATURES) > 300, "a reply to arrive")
        os.kill(daemon.pid, fault)
        process.send_signal(signal.SIGINT)
        (run,) = json.loads(finish(process))["runs"]
    daemon.stop(signal.SIGKILL)
    sign = run["operations"]["sign"]
    assert sign["call_errors"][code] > 0
    assert sign["items_ok"] + sum(sign["call_errors"].values()) == sign["calls"]
    assert sign["failed_latency_us"] is not None


def test_errors_inside_batches_are_counted(daemon: Daemon) -> None:
    """The daemon comes back without the key, which fails each item but not its call."""
    flags = "--json --batch 4 --rate 50 --max-in-flight 1 --duration 50 --warm-up 0"
    with started(daemon, flags) as process:
        wait_until(lambda: counted(daemon, SIGNATURES) > 4, "a reply to arrive")
        process.send_signal(signal.SIGSTOP)
        daemon.stop(signal.SIGKILL)
        daemon.start("--data-dir", daemon.home / "other")
        process.send_signal(signal.SIGCONT)
        wait_until(lambda: counted(daemon, "pqsign_batch_items_total"), "a batch")
        process.send_signal(signal.SIGINT)
        (run,) = json.loads(finish(process))["runs"]
    total = run["total"]
    answered = total["calls"] - sum(total["call_errors"].values())
    assert total["item_errors"] == {"NOT_FOUND": 4 * answered - total["items_ok"]}


def test_progress_shows_on_a_terminal_and_an_interrupt_reports(daemon: Daemon) -> None:
    ours, theirs = pty.openpty()
    with started(daemon, "--concurrency 2,4 --duration 50 --warm-up 0", stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"2 callers: " not in shown:
            shown += os.read(ours, 1000)
        wait_until(lambda: counted(daemon, SIGNATURES), "a signature")
        process.send_signal(signal.SIGINT)
        report = finish(process)
    os.close(ours)
    assert "(interrupted)" in report
    assert "p99.9" in report
    assert "4 callers" not in report


def test_a_sweep_writes_one_self_contained_page(daemon: Daemon) -> None:
    (daemon.home / "<script>&").symlink_to(daemon.socket)
    flags = "--operation sign,verify --count 20 --address unix:<script>&"
    load(daemon, f"--sweep page.html {flags}")
    page = (daemon.home / "page.html").read_text()
    assert "unix:&lt;script&gt;&amp;" in page
    for outside in ("<script", "src=", "href=", "url(", "nan", "inf"):
        assert outside not in page
    charts = [part.split("</svg>")[0] for part in page.split("<svg")[1:]]
    assert len(charts) == 2
    for chart in charts:
        points = ElementTree.fromstring(f"<svg{chart}</svg>").findall(".//circle")
        assert len(points) == 8 * 3
        assert all(
            0 < float(p.attrib["cx"]) < 900 and 0 < float(p.attrib["cy"]) < 440 for p in points
        )


def test_bad_flags_are_refused_before_any_load(daemon: Daemon) -> None:
    for flags, cause in [
        ("--operation sing", "sing"),
        ("--operation sign=-1", "sign=-1"),
        ("--operation sign=0", "weight 0"),
        ("--algorithm RSA", "ML-DSA-65"),
        ("--batch 513", "512"),
        ("--batch 512 --message-size 1000000", "16 MiB"),
        ("--rate 1 --message-size 16000000", "1 GiB"),
        ("--duration 0", "--duration"),
        ("--duration inf", "--duration"),
        ("--rate 10,0", "--rate"),
        ("--rate 10 --concurrency 2", "excludes"),
        ("--sweep no/page.html", "No such file"),
        ("--address unix:nowhere", "cannot reach"),
    ]:
        assert cause in load(daemon, flags, status=2), flags
    assert not daemon.api.ListKeys().keys


def test_the_ghz_configuration_makes_a_good_request(daemon: Daemon) -> None:
    config = json.loads((Path(__file__).parents[2] / "client/load/ghz.json").read_text())
    load(daemon, "--count 1")
    method = config["call"].split("/")[1]
    message = json_format.ParseDict(config["data"], request(method))
    assert len(daemon.api.stub(method)(message).signature) == 3309


@pytest.mark.parametrize("algorithm", ["MLDSA44-ECDSA-P256-SHA256", "Dilithium2-AES"])
def test_other_schemes_take_a_load(daemon: Daemon, algorithm: str) -> None:
    load(daemon, f"--algorithm {algorithm} --operation sign,verify --count 40 --check-percent 100")
    assert daemon.metric("pqsign_verifications_total", algorithm=algorithm, result="valid") > 0


def test_a_load_that_cannot_run_is_refused(daemon: Daemon) -> None:
    assert "only load is keygen" in load(daemon, "--algorithm X-Wing", status=2)
    flags = "--operation keygen --count 3 --algorithm"
    assert "--allow-experimental" in load(daemon, f"{flags} DilithiumG-weak", status=2)
    load(daemon, f"{flags} X-Wing")
    assert [key.algorithm for key in daemon.api.ListKeys().keys] == ["X-Wing"] * 3
