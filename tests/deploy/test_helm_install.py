"""The chart, installed in a real control plane. The tests report pods' states, as a node would."""

from collections.abc import Iterator

import pytest

from chart import ALONE, CHART, RELEASE, REPLICAS, Values, helm
from control_plane import ControlPlane
from harness import wait_until

EVERY_OPTION = {
    "image": ALONE["image"] | {"tag": "1@sha256:" + "0" * 64, "pullSecrets": [{"name": "pull"}]},
    "seal": {"byHand": True},
    "storage": {"className": "fast"},
    "resources": {"limits": {"cpu": "1500m"}},
    "networkPolicy": {"callers": [], "issuers": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
    "monitoring": {"dashboards": True},
    "env": [{"name": "https_proxy", "value": "http://proxy.example"}],
    "podAnnotations": {"a": "1"},
    "podLabels": {"a": "1"},
    "nodeSelector": {"a": "1"},
    "tolerations": [{"key": "a", "operator": "Exists"}],
    "priorityClassName": "system-cluster-critical",
    "topologySpreadConstraints": [
        {
            "topologyKey": "a",
            "maxSkew": 1,
            "whenUnsatisfiable": "DoNotSchedule",
            "labelSelector": {},
        }
    ],
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory) -> Iterator[ControlPlane]:
    with ControlPlane(tmp_path_factory.mktemp("cluster")) as made:
        made.start()
        made.ok("POST", "/api/v1/nodes", {"metadata": {"name": "node"}})
        yield made


class Release:
    """In a new namespace, which admits only pods of the restricted profile."""

    def __init__(self, cluster: ControlPlane, values: Values) -> None:
        self._cluster = cluster
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        namespace = {"metadata": {"generateName": "test-", "labels": labels}}
        self._namespace = cluster.ok("POST", "/api/v1/namespaces", namespace)["metadata"]["name"]
        self.apply(values)
        wait_until(lambda: len(self.list("pods")) == values.get("replicas", 1), "the pods")

    def helm(self, *arguments, values: Values):
        where = [f"--kubeconfig={self._cluster.kubeconfig}", f"--namespace={self._namespace}"]
        return helm(*arguments, *where, values=values)

    def apply(self, values: Values) -> None:
        result = self.helm("upgrade", "--install", RELEASE, CHART, values=values)
        assert result.returncode == 0, result.stderr
        assert "warn" not in result.stderr.lower()

    def path(self, resource: str, group: str = "") -> str:
        api = f"/apis/{group}/v1" if group else "/api/v1"
        return f"{api}/namespaces/{self._namespace}/{resource}"

    def list(self, resource: str, group: str = "") -> list:
        return self._cluster.ok("GET", self.path(resource, group))["items"]

    def report(self, number: int, *, ready: bool) -> None:
        name, address = f"{RELEASE}-{number}", f"192.0.2.{number + 1}"
        if "nodeName" not in self._cluster.ok("GET", self.path(f"pods/{name}"))["spec"]:
            binding = {"metadata": {"name": name}, "target": {"name": "node"}}
            self._cluster.ok("POST", self.path(f"pods/{name}/binding"), binding)
        status = {"phase": "Running", "podIP": address, "podIPs": [{"ip": address}]}
        status["conditions"] = [{"type": "Ready", "status": str(ready)}]
        self._cluster.ok("PATCH", self.path(f"pods/{name}/status"), {"status": status})

    def in_dns(self, service: str) -> set[str]:
        return {
            endpoint["targetRef"]["name"]
            for each in self.list("endpointslices", "discovery.k8s.io")
            if each["metadata"]["labels"]["kubernetes.io/service-name"] == service
            for endpoint in each["endpoints"] or []
            if endpoint["conditions"]["ready"]
        }

    def may_evict(self, pod: str) -> bool:
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
        eviction["deleteOptions"] = {"dryRun": ["All"]}
        status, reply = self._cluster.call("POST", self.path(f"pods/{pod}/eviction"), eviction)
        assert status in (201, 429), reply
        return status == 201


@pytest.mark.parametrize("values", [ALONE, ALONE | EVERY_OPTION], ids=["least", "most"])
def test_its_pod_is_admitted_as_restricted_and_a_laxer_one_is_not(cluster, values):
    release = Release(cluster, values)
    (pod,) = release.list("pods")
    del pod["spec"]["containers"][0]["securityContext"]["capabilities"]
    status, reply = cluster.call("POST", release.path("pods"), pod | {"metadata": {"name": "lax"}})
    assert status == 403
    assert "violates PodSecurity" in reply["message"]


def test_a_sealed_pod_blocks_no_other_and_has_a_name_but_no_callers(cluster):
    release = Release(cluster, REPLICAS)  # Both pods are made, though neither is ready.
    release.report(0, ready=False)
    release.report(1, ready=True)
    wait_until(lambda: release.in_dns("pqsign-pods") == {"pqsign-0", "pqsign-1"}, "their names")
    wait_until(lambda: release.in_dns("pqsign") == {"pqsign-1"}, "the ready pod alone")
    assert {pod["spec"]["subdomain"] for pod in release.list("pods")} == {"pqsign-pods"}


def test_a_drain_takes_one_ready_pod_at_most_and_any_sealed_one(cluster):
    release = Release(cluster, REPLICAS)
    release.report(0, ready=True)
    release.report(1, ready=True)
    wait_until(lambda: release.may_evict("pqsign-1"), "the budget")
    release.report(0, ready=False)
    wait_until(lambda: not release.may_evict("pqsign-1"), "the budget to be spent")
    assert release.may_evict("pqsign-0")


def test_each_replica_has_a_volume_that_nothing_deletes(cluster):
    release = Release(cluster, REPLICAS)
    release.apply(REPLICAS | {"replicas": 1, "image": ALONE["image"] | {"tag": "next"}})
    wait_until(lambda: len(release.list("pods")) == 1, "a pod to go")
    claims = [claim["metadata"] for claim in release.list("persistentvolumeclaims")]
    assert [claim["name"] for claim in claims] == ["data-pqsign-0", "data-pqsign-1"]
    assert not any("ownerReferences" in claim for claim in claims)


def test_an_upgrade_cannot_change_the_store(cluster):
    result = Release(cluster, ALONE).helm("upgrade", RELEASE, CHART, values=REPLICAS)
    assert result.returncode != 0
    assert "Forbidden: updates to statefulset spec" in result.stderr
