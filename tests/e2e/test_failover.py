"""Three replicas, each on a network of its own, serve a steady load through every mishap."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator

import pytest

import oracle
from custody import ok
from harness import Daemon, NewDaemon, all_keys, needs_root, wait_until
from tools.postgres import Postgres

pytestmark = needs_root

DATABASE_HOST = "10.0.0.1"
REPLICAS = (1, 2, 3)


class Network:
    """A hub holds the callers and the database. Each replica has a link to it for either."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        for host in (0, *REPLICAS):
            subprocess.run(["ip", "netns", "add", self._name(host)], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", self._name(host)], check=True)
            self.ip(host, "link set lo up")
        self.ip(0, f"address add {DATABASE_HOST}/32 dev lo")
        for host in REPLICAS:
            for net, link in enumerate(("calls", "database"), 1):
                peer = f"peer name {link} netns {self._name(host)}"
                self.ip(0, f"link add {link}{host} type veth {peer}")
                for side, device, last in ((0, f"{link}{host}", 1), (host, link, 2)):
                    self.ip(side, f"address add 10.{net}.{host}.{last}/24 dev {device}")
                    self.ip(side, f"link set {device} up")
            self.ip(host, f"route add {DATABASE_HOST} via 10.2.{host}.1")

    def ip(self, host: int, command: str) -> None:
        subprocess.run(["ip", "-n", self._name(host), *command.split()], check=True)

    def inside(self, host: int) -> list[str]:
        return ["ip", "netns", "exec", self._name(host)]

    @contextlib.contextmanager
    def cut(self, address: str) -> Iterator[None]:
        """The hub silently drops all that it would send there."""
        self.ip(0, f"route add blackhole {address}")
        yield
        self.ip(0, f"route delete blackhole {address}")

    def _name(self, host: int) -> str:
        return f"pqsign-{os.getpid()}-{host}"


class Cluster:
    def __init__(self, stack: contextlib.ExitStack, new_daemon: NewDaemon, lease: int) -> None:
        self.network = Network(stack)
        self.postgres = Postgres(DATABASE_HOST, self.network.inside(0))
        stack.callback(self.postgres.close)
        self.lease = lease
        first = new_daemon(postgres=self.postgres)
        hosts = [f"10.1.{host}.2" for host in REPLICAS]
        ok(first, "tls", "init", first.tls_dir, "--host=signer")
        first.env["PQSIGN_TLS_SERVER_NAME"] = "signer"
        self.address = ",".join(f"{host}:8443" for host in hosts)
        self.replicas: list[Daemon] = []
        for host in REPLICAS:
            replica = new_daemon().join(first) if self.replicas else first
            replica.launcher = [*self.network.inside(host), "pqsignd"]
            self.replicas.append(self.start(replica))

    def start(self, replica: Daemon) -> Daemon:
        return replica.start("--listen=0.0.0.0:8443", f"--lease-seconds={self.lease}")

    def load(self, *flags: str) -> subprocess.Popen[bytes]:
        """It verifies every signature, and runs until it is interrupted."""
        command = [*self.network.inside(0), "pqsign-load", f"--address={self.address}", "--json"]
        command += ["--operation=sign=3,verify=1", "--keys=2", "--check-percent=100"]
        command += ["--duration=300", "--warm-up=0", *flags]
        return subprocess.Popen(command, env=self.replicas[0].env, stdout=subprocess.PIPE)

    def wait_until_all_sign(self) -> None:
        for replica in self.replicas:
            goal = signatures(replica) + 20
            wait_until(lambda r=replica, goal=goal: signatures(r) >= goal, "a share of the load")


def signatures(replica: Daemon) -> int:
    return sum(path.read_bytes().count(b'"mu"') for path in replica.audit_dir.glob("*.jsonl"))


def make_keys(cluster: Cluster, acknowledged: list, done: threading.Event) -> None:
    """On each replica in turn, whatever its state."""
    calls = []
    for number, replica in enumerate(itertools.cycle(cluster.replicas)):
        calls.append(replica.api.begin("KeyGen", name=f"k{number}", algorithm="ML-DSA-44"))
        if done.wait(0.03):
            break
    acknowledged += [call.result().key for call in calls if call.code().name == "OK"]


def play_mishaps(cluster: Cluster) -> None:
    one, two, three = cluster.replicas
    cluster.wait_until_all_sign()

    two.stop(signal.SIGKILL)
    time.sleep(0.5)
    cluster.start(two)
    cluster.wait_until_all_sign()

    for replica in cluster.replicas:
        assert replica.stop() == 0
        cluster.start(replica)
        cluster.wait_until_all_sign()

    with one.logs("database is back"), two.logs("database is back"), three.logs("database is back"):
        cluster.postgres.stop("immediate")
        time.sleep(0.5)
        cluster.postgres.start()
    cluster.wait_until_all_sign()

    one.api.KeyGen(name="leaked")
    three.api.Sign(key="leaked", message=b"")
    with cluster.network.cut("10.2.3.2"):
        cut_at = time.monotonic()
        one.api.DisableKey(name="leaked")  # It may have to wait out the lock of the third.
        time.sleep(max(0, cut_at + cluster.lease - time.monotonic()))
        assert three.api.begin("Sign", key="leaked", message=b"").code().name == "UNAVAILABLE"
        assert not three.is_ready()
        time.sleep(0.5)
    wait_until(three.is_ready, "the healing")
    assert three.api.begin("Sign", key="leaked", message=b"").code().name == "FAILED_PRECONDITION"
    cluster.wait_until_all_sign()


@pytest.mark.parametrize("lease", [6, pytest.param(30, marks=pytest.mark.long)])
def test_callers_see_no_failure_and_nothing_is_lost(new_daemon: NewDaemon, lease: int) -> None:
    with contextlib.ExitStack() as stack:
        cluster = Cluster(stack, new_daemon, lease)
        one = cluster.replicas[0]
        loads = []
        for flags in (["--rate=200"], ["--rate=20", "--batch=8", "--key-prefix=batch"]):
            loads.append(stack.enter_context(cluster.load(*flags)))
            stack.callback(loads[-1].kill)
        wait_until(lambda: len(list(all_keys(one.api))) == 4, "the loads' keys")

        acknowledged: list = []
        done = threading.Event()
        maker = threading.Thread(target=make_keys, args=(cluster, acknowledged, done))
        maker.start()
        try:
            play_mishaps(cluster)
        finally:
            done.set()
            maker.join()

        for load in loads:
            load.send_signal(signal.SIGINT)
            [run] = json.loads(load.communicate()[0])["runs"]
            print(json.dumps(run))
            for counts in run["operations"].values():
                assert counts["items_ok"] > 100
                assert (counts["call_errors"], counts["item_errors"]) == ({}, {})
            assert load.returncode == 0
            assert run["unsent"] < 2 * run["rate"]  # Those that were due as it was interrupted.

        stored = {key.name: key for key in all_keys(one.api)}
        assert len(acknowledged) > 100
        assert all(stored.get(key.name) == key for key in acknowledged)
        for key, replica in zip(acknowledged[::25], itertools.cycle(cluster.replicas)):
            signature = replica.api.Sign(key=key.name, message=b"m").signature
            assert oracle.verifies(key.public_key_pem, b"m", signature)

        assert [replica.stop() for replica in cluster.replicas] == [0, 0, 0]
        folders = [replica.audit_dir for replica in cluster.replicas]
        (one.home / "audit.pem").write_text(ok(one, "audit", "public-key", *folders))
        assert ok(one, "audit", "verify", *folders, "--public-key=audit.pem").count("OK") >= 3
