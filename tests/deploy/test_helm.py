"""What the chart renders, and what it refuses to."""

import subprocess

import pytest
import yaml

from chart import ALONE, CHART, MONITORED, RELEASE, REPLICAS, helm, pod_spec, render
from prometheus_api import DASHBOARDS
from tools.cache import ROOT
from tools.toolchain import CONDA

TOKEN_POLICY = """
rules:
  - name: jobs
    token: { issuer: "https://ci.example", audience: pqsign, claims: { sub: job } }
    keys: [a]
    allow: [sign]
"""


def database(**changes):
    return REPLICAS | {"database": REPLICAS["database"] | changes}


@pytest.mark.parametrize("values", [ALONE, REPLICAS | MONITORED], ids=["alone", "replicas"])
def test_it_lints(values):
    result = helm("lint", "--strict", CHART, values=values)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("cause", "values"),
    [
        ("set image.repository", ALONE | {"image": {}}),
        ("set tls.secret", ALONE | {"tls": {}}),
        ("set seal.secret", ALONE | {"seal": {}}),
        ("only one of seal.secret", ALONE | {"seal": {"secret": "s", "byHand": True}}),
        ("more than one replica needs database.host", ALONE | {"replicas": 2}),
        ("would go to SQLite", database(host="") | {"replicas": 1}),
        ("set database.password.secret", database(password={})),
        ("set database.authority.secret", database(authority={})),
        ("parameters.sslmode cannot be set", database(parameters={"sslmode": "require"})),
        ("parameters.password cannot be set", database(parameters={"password": "p"})),
        ("set networkPolicy.database", REPLICAS | {"networkPolicy": {}}),
        ("the keys of https://ci.example", ALONE | {"policy": TOKEN_POLICY}),
        ("--set-file policy=FILE", ALONE | {"policy": "policy.yaml"}),
        ("cannot hold policy.yaml", ALONE | {"policyFiles": {"policy.yaml": ""}}),
        ("settings.data-dir cannot be set", ALONE | {"settings": {"data-dir": "/run"}}),
        ("settings.database cannot be set", ALONE | {"settings": {"database": "host=h"}}),
        ("'replicaCount' not allowed", ALONE | {"replicaCount": 2}),
        ("/settings/drain-seconds", ALONE | {"settings": {"drain-seconds": "20s"}}),
        ("/networkPolicy/issuerPorts", ALONE | {"networkPolicy": {"issuerPorts": []}}),
    ],
)
def test_it_refuses(cause, values):
    result = helm("template", RELEASE, CHART, values=values)
    assert result.returncode == 1
    assert cause in result.stderr


def test_its_version_is_the_programs():
    version = subprocess.check_output(["pqsignd", "--version"], text=True).split()[1]
    (container,) = pod_spec(render(ALONE))["containers"]
    assert container["image"] == f"registry.example/pqsign:{version.partition('+')[0]}"


def test_the_ports_are_those_that_the_daemon_listens_on():
    objects = render(ALONE)
    (container,) = pod_spec(objects)["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    assert f"--listen=0.0.0.0:{ports['grpc']}" in container["args"]
    assert f"--metrics-address=0.0.0.0:{ports['metrics']}" in container["args"]
    # A headless Service maps no port to another.
    for service in ("Service/pqsign", "Service/pqsign-pods"):
        for port in objects[service]["spec"]["ports"]:
            assert port["port"] == ports[port["targetPort"]]


def test_a_pod_has_time_to_leave_and_then_to_drain():
    spec = pod_spec(render(REPLICAS | {"leaveSeconds": 40, "settings": {"drain-seconds": 100}}))
    (container,) = spec["containers"]
    assert container["lifecycle"]["preStop"] == {"sleep": {"seconds": 40}}
    assert "--drain-seconds=100" in container["args"]
    assert spec["terminationGracePeriodSeconds"] == 150
    assert "lifecycle" not in pod_spec(render(ALONE))["containers"][0]


def test_a_new_policy_restarts_no_pod_and_keeps_its_text():
    policy = "\ufeff# {{ .Release.Name }}\r\nrules: []  \r\n\r\n"
    before, after = render(ALONE), render(ALONE | {"policy": policy})
    assert after["ConfigMap/pqsign-policy"]["data"] == {"policy.yaml": policy}
    assert before["StatefulSet/pqsign"] == after["StatefulSet/pqsign"]


def allowed(values, direction: str, side: str) -> dict[int, list]:
    """The peers of each port."""
    rules = render(values)["NetworkPolicy/pqsign"]["spec"][direction] or []
    return {port["port"]: rule[side] for rule in rules for port in rule["ports"]}


def test_each_port_is_open_to_its_own_peers():
    names = ("callers", "prometheus", "dns", "database", "issuers")
    peers = {name: [{"podSelector": {"matchLabels": {"app": name}}}] for name in names}
    values = database(port=6432) | {"networkPolicy": peers, "policy": TOKEN_POLICY}
    assert allowed(values, "ingress", "from") == {8443: peers["callers"], 9704: peers["prometheus"]}
    assert allowed(values, "egress", "to") == {
        53: peers["dns"],
        443: peers["issuers"],
        6432: peers["database"],
    }


def test_no_peers_means_nobody():
    values = ALONE | {"networkPolicy": {"callers": [], "prometheus": [], "dns": []}}
    assert allowed(values, "ingress", "from") == allowed(values, "egress", "to") == {}


def test_an_issuer_whose_keys_are_given_needs_no_way_out():
    policy = TOKEN_POLICY + 'issuers: [{ url: "https://ci.example", keys-file: keys.json }]'
    values = ALONE | {"policy": policy, "policyFiles": {"keys.json": "{}"}}
    assert set(render(values)["ConfigMap/pqsign-policy"]["data"]) == {"policy.yaml", "keys.json"}
    assert set(allowed(values, "egress", "to")) == {53}


def test_the_packaged_chart_holds_the_alerts_and_dashboards_unchanged(tmp_path):
    program = CONDA["deploy"].ensure() / "bin/helm"
    subprocess.run([program, "package", CHART], cwd=tmp_path, env={}, check=True)
    objects = render(ALONE | MONITORED, *tmp_path.glob("*.tgz"))
    rules = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yaml").read_text())
    assert objects["PrometheusRule/pqsign"]["spec"] == rules
    for file in DASHBOARDS.glob("*.json"):
        data = objects[f"ConfigMap/pqsign-dashboard-{file.stem}"]["data"]
        assert data == {f"pqsign-{file.name}": file.read_text()}


def test_prometheus_scrapes_each_pod_once_ready_or_not_as_the_job_of_the_alerts():
    objects = render(REPLICAS | MONITORED)
    monitor = objects["ServiceMonitor/pqsign"]["spec"]
    (service,) = (
        each["spec"]
        for each in objects.values()
        if each["kind"] == "Service"
        and monitor["selector"]["matchLabels"].items() <= each["metadata"]["labels"].items()
    )
    assert service["publishNotReadyAddresses"]
    (endpoint,) = monitor["endpoints"]
    assert endpoint["port"] in [port["name"] for port in service["ports"]]
    (job,) = (r["replacement"] for r in endpoint["relabelings"] if r["targetLabel"] == "job")
    down = objects["PrometheusRule/pqsign"]["spec"]["groups"][0]["rules"][0]
    assert f'up{{job="{job}"}}' in down["expr"]
