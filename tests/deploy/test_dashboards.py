"""The dashboards and rules, against a real Prometheus that scrapes two replicas under load."""

import contextlib
import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import Daemon, wait_until
from prometheus_api import DASHBOARDS, Prometheus, panel_queries
from tools.cache import ROOT
from tools.toolchain import CONDA

QUERIES = panel_queries()
ENOUGH_FOR_DRIFT = 12_800


@contextlib.contextmanager
def scraping(daemons: list[Daemon], folder: Path) -> Iterator[Prometheus]:
    """Runs Prometheus with the shipped settings, but for the addresses and the pace."""
    shutil.copytree(ROOT / "deploy/prometheus", folder, dirs_exist_ok=True)
    settings = folder / "prometheus.yaml"
    targets = json.dumps([daemon.metrics_address for daemon in daemons])
    text = settings.read_text().replace('["pqsignd:9704"]', targets)
    settings.write_text(re.sub(r"(_interval:) \S+", r"\1 1s", text))
    command = [
        CONDA["deploy"].ensure() / "bin/prometheus",
        f"--config.file={settings}",
        f"--storage.tsdb.path={folder / 'data'}",
        "--web.listen-address=127.0.0.1:0",
    ]
    log = folder / "log"
    with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr) as process:
        try:
            wait_until(
                lambda: "Server is ready" in log.read_text() or process.poll() is not None,
                "Prometheus",
            )
            assert process.poll() is None, log.read_text()
            yield Prometheus(listening_address(process.pid))
        finally:
            process.kill()


def listening_address(pid: int) -> str:
    """Prometheus does not log the port that it was given."""
    sockets = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            sockets.add(str(descriptor.readlink()))
    rows = [line.split() for line in Path(f"/proc/{pid}/net/tcp").read_text().splitlines()]
    (local,) = (row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets)
    return f"127.0.0.1:{int(local.partition(':')[2], 16)}"


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory, postgres) -> Iterator[Prometheus]:
    """It has seen the daemons both before and after the load."""
    with (
        contextlib.closing(Daemon(postgres=postgres)) as first,
        contextlib.closing(Daemon()) as second,
        scraping(
            [first.start(), second.join(first).start()], tmp_path_factory.mktemp("prometheus")
        ) as server,
    ):
        wait_until(lambda: len(server.values("pqsign_build_info")) == 2, "the first scrapes")
        for daemon, flags in (
            (first, "--operation=sign=1,verify=1 --count=200"),
            (second, f"--batch=64 --concurrency=2 --count={ENOUGH_FOR_DRIFT // 64}"),
        ):
            subprocess.run(["pqsign-load", *flags.split()], env=daemon.env, check=True)
        calls = first.metric("pqsign_requests_total") + second.metric("pqsign_requests_total")
        wait_until(lambda: server.values("sum(pqsign_requests_total)") == [calls], "a scrape")
        yield server


def test_json_is_what_the_source_generates(tmp_path):
    subprocess.run([ROOT / "run", "dashboards", "--output", tmp_path], check=True)
    fresh, shipped = ({f.name: f.read_text() for f in d.iterdir()} for d in (tmp_path, DASHBOARDS))
    up_to_date = fresh == shipped
    assert up_to_date, "run ./run dashboards"


@pytest.mark.parametrize("panel", QUERIES)
def test_panel_has_data(prometheus, panel):
    assert prometheus.values(QUERIES[panel])


def test_attempts_panels_agree_with_theory(prometheus):
    theory = prometheus.values('pqsign_sign_expected_attempts{algorithm=~"ML-DSA-.*"}')
    assert sorted(set(theory)) == pytest.approx([3.91, 4.36, 5.14], abs=0.01)
    drawn = prometheus.values(QUERIES["signer: Attempts per signature: B"])
    assert drawn == pytest.approx([5.14], abs=0.01)  # Only for the algorithm in use.
    # 5% is over six standard errors.
    measured = prometheus.values(QUERIES["signer: Attempts per signature: A"])
    assert measured == pytest.approx([5.14], rel=0.05)
    drift = prometheus.values(QUERIES["signer: Drift from theory, over an hour: A"])
    assert len(drift) == 2  # Each daemon is judged alone, and one has signed too little to tell.
    assert min(map(abs, drift)) < 0.05


@pytest.fixture(scope="module")
def rules(prometheus) -> dict[str, str]:
    (group,) = prometheus.get("rules")["groups"]
    return {rule["name"]: rule["query"] for rule in group["rules"]}


def test_rules_select_series_that_the_daemon_has(prometheus, rules):
    for name, query in rules.items():
        selectors = re.findall(r"\b(?:pqsign_\w+|up\b)(?:\{.*?\})?", query)
        assert selectors, name
        assert [selector for selector in selectors if not prometheus.values(selector)] == []


def test_a_sound_signer_is_judged_and_passes(prometheus, rules):
    drift = rules["PqsignAttemptsDrift"]
    assert not prometheus.values(drift)
    assert len(prometheus.values(drift.replace(">= 0.05", ">= 0"))) == 1
