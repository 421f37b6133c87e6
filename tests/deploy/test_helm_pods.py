"""Real daemons, started and probed as the chart says, from the files of the image."""

import base64
import contextlib
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

import oracle
from chart import ALONE, REPLICAS, Values, render
from harness import needs_root, wait_until
from pod import Files, Pod
from tools.cache import ROOT

pytestmark = needs_root

BY_HAND = ALONE | {"seal": {"byHand": True}}
PASSPHRASE = b"correct horse battery staple\n"
SEAL_KEY = "--seal-key-file=/etc/pqsign/seal/seal.key"


@pytest.fixture(scope="module")
def image(archive, tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("image")
    subprocess.run([ROOT / "deploy/docker/make-root.sh", archive, folder], check=True)
    return folder / "root"


class Caller:
    """Has the files of `pqsign tls init`, and calls a pod over the network."""

    def __init__(self, folder: Path) -> None:
        subprocess.run(["pqsign", "tls", "init", folder], check=True)
        self._folder = folder
        self.policy = {"policy": (folder / "policy.yaml").read_text()}
        names = {"ca.crt": "ca.pem", "tls.crt": "server.pem", "tls.key": "server-key.pem"}
        self.server_secret = {key: (folder / name).read_bytes() for key, name in names.items()}

    def call(self, pod: Pod, *arguments: str, stdin: bytes = b""):
        where = [f"--address=127.0.0.1:{pod.port}", f"--tls-dir={self._folder}"]
        return subprocess.run(["pqsign", *where, *arguments], input=stdin, capture_output=True)

    def signs(self, pod: Pod, public_key: str) -> bool:
        signature = ok(self.call(pod, "sign", "--key=k", "-", stdin=b"m"))
        return oracle.verifies(public_key, b"m", signature)


def ok(result: subprocess.CompletedProcess[bytes]) -> bytes:
    assert result.returncode == 0, result.stderr
    return result.stdout


def create_key(pod: Pod) -> str:
    ok(pod.cli("key", "create", "k"))
    return ok(pod.cli("key", "public", "k")).decode()


def start(pod: Pod, values: Values) -> Pod:
    return pod.launch(render(values)).wait_for_startup()


@pytest.fixture
def caller(tmp_path) -> Caller:
    return Caller(tmp_path / "caller")


@pytest.fixture
def secrets(caller) -> dict[str, Files]:
    return {"seal": {"seal.key": base64.b64encode(os.urandom(32))}, "tls": caller.server_secret}


@pytest.fixture
def new_pod(image, tmp_path_factory, secrets) -> Iterator[Callable[[], Pod]]:
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(
            contextlib.closing(Pod(image, tmp_path_factory.mktemp("pod"), secrets))
        )


def test_a_replaced_pod_has_the_same_key_and_goes_on_with_its_log(new_pod, caller):
    pod = start(new_pod(), ALONE | caller.policy)
    assert pod.passes("livenessProbe") and pod.passes("readinessProbe")
    assert not re.search("(?m)^[WE]", pod.log)
    assert (pod.claim / "data").stat().st_mode & 0o777 == 0o700
    public_key = create_key(pod)
    assert caller.signs(pod, public_key)
    assert pod.stop() == 0

    assert caller.signs(start(pod, ALONE | caller.policy), public_key)
    ok(pod.cli("audit", "verify", "/var/lib/pqsign/data/audit"))
    (segment,) = pod.claim.glob("data/audit/*")
    assert segment.read_text().count('"event":"Sign"') == 2


@pytest.mark.parametrize(
    ("values", "logged"),
    [
        ({}, "1 workers"),
        ({"resources": {"limits": {"cpu": "2500m"}}}, "3 workers"),
        (
            {"settings": {"workers": 5, "max-pending-mib": 64, "require-sandbox": False}},
            "5 workers",
        ),
    ],
)
def test_workers_follow_the_pods_share_of_the_cpus(new_pod, values, logged):
    assert logged in start(new_pod(), ALONE | values).log


def test_a_new_policy_and_new_certificates_reach_a_running_pod(new_pod, caller, secrets, tmp_path):
    pod = start(new_pod(), ALONE)
    assert caller.call(pod, "key", "create", "k").returncode == 2
    pod.update_volumes(render(ALONE | caller.policy))
    wait_until(lambda: "Reloaded the policy" in pod.log, "the policy")
    ok(caller.call(pod, "key", "create", "k"))

    renewed = Caller(tmp_path / "renewed")
    secrets["tls"] = renewed.server_secret
    pod.update_volumes(render(ALONE | renewed.policy))
    wait_until(lambda: renewed.call(pod, "key", "public", "k").returncode == 0, "the certificates")


def test_a_sealed_pod_is_live_but_not_ready_and_can_be_unsealed_from_afar(new_pod, caller):
    pod = start(new_pod(), ALONE)
    public_key = create_key(pod)
    ok(pod.cli("seal", "change", SEAL_KEY, "--to-passphrase-file=-", stdin=PASSPHRASE))
    assert pod.stop() == 0

    policy = (
        "rules: [{name: a, certificate: {common-name: '*'}, keys: ['*'], allow: [unseal, sign-mu]}]"
    )
    start(pod, BY_HAND | {"policy": policy})
    assert pod.passes("livenessProbe") and not pod.passes("readinessProbe")
    ok(caller.call(pod, "unseal", "--passphrase-file=-", stdin=PASSPHRASE))
    assert pod.passes("readinessProbe")
    assert caller.signs(pod, public_key)


def test_no_seal_key_is_made_that_would_go_with_the_pod(new_pod):
    pod = new_pod().launch(render(BY_HAND))
    assert pod.wait() == 1
    assert "/etc/pqsign/seal: Read-only file system" in pod.log


@pytest.fixture
def replicas(postgres, secrets, caller) -> Values:
    secrets["database"] = {
        "password": postgres.password_file.read_bytes(),
        "ca.crt": postgres.ca.read_bytes(),
    }
    where = {"host": "localhost", "port": postgres.port, "name": postgres.new_database()}
    return REPLICAS | caller.policy | {"database": REPLICAS["database"] | where}


def test_replicas_share_keys_and_are_live_but_not_ready_without_their_database(
    new_pod, caller, replicas, postgres
):
    objects = render(replicas | {"settings": {"lease-seconds": 5}})
    pods = [pod.wait_for_startup() for pod in [new_pod().launch(objects) for _ in range(2)]]
    public_key = create_key(pods[0])
    assert all(caller.signs(pod, public_key) for pod in pods)

    with postgres.stopped():
        wait_until(lambda: not any(pod.passes("readinessProbe") for pod in pods), "the leases")
        assert all(pod.passes("livenessProbe") for pod in pods)
    wait_until(lambda: all(pod.passes("readinessProbe") for pod in pods), "the replicas")
    assert all(caller.signs(pod, public_key) for pod in pods)
    assert [pod.stop() for pod in pods] == [0, 0]


def test_a_parameter_reaches_the_database_as_text(new_pod, replicas, postgres):
    name = r"a' sslmode='disable \ $(CPUS) $$"
    replicas["database"]["parameters"] = {"application_name": name}
    start(new_pod(), replicas)
    assert name in postgres.sql("SELECT application_name FROM pg_stat_activity").splitlines()


def test_a_backup_takes_keys_from_sqlite_to_replicas(new_pod, caller, replicas):
    old, new = start(new_pod(), ALONE), start(new_pod(), replicas)
    public_key = create_key(old)
    ok(old.cli("backup", "init", "/run/recovery", "--threshold=1", "--count=1", SEAL_KEY))
    backup = ok(old.cli("backup", "create", "-"))
    subprocess.run(["cp", "-a", old.scratch / "recovery", new.scratch], check=True)
    share = "--recovery-share=/run/recovery/share-1.txt"
    ok(new.cli("backup", "restore", "-", share, stdin=backup))
    assert caller.signs(new, public_key)
