"""The clients against three daemons that hold the same keys, as replicas do."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest

from api import TIMEOUT_SECONDS
from audit_log import records
from custody import PASSPHRASE, is_sealed, ok, refused, shares
from guarded import Guarded, await_keys
from harness import MIB, Daemon, NewDaemon, needs_root, wait_until
from test_load import SIGNATURES, counted, finish, one_run, started
from tools import clients, ports
from tools.toolchain import PKCS11_MODULE

KEY = "load-ML-DSA-65-0"


def copy_installation(source: Daemon, target: Daemon) -> Daemon:
    """All but the audit log and its key. `source` has stopped."""
    shutil.copytree(source.home / "config", target.home / "config")
    shutil.copytree(source.data_dir, target.data_dir, ignore=shutil.ignore_patterns("audit*"))
    return target


class Fleet:
    """`user` is a home with no daemon, whose commands go to all the replicas."""

    def __init__(self, new_daemon: NewDaemon, reserved_ports: list[int]) -> None:
        self.ports = reserved_ports
        self.user = new_daemon()
        ok(self.user, "tls", "init", "--host", "signer.test")
        policy = self.user.tls_dir / "policy.yaml"
        policy.write_text(policy.read_text().replace("[create,", "[seal, unseal, backup, create,"))
        self.user.start().api.KeyGen(name=KEY)
        self.user.api.KeyGen(name="bound", context=b"uploads")
        (self.user.home / "file").write_text("m")
        self.replicas = [new_daemon() for _ in range(3)]

    def start(self, *flags: str, places: Iterable[str] = ()) -> "Fleet":
        self.user.stop()
        places = places or [f"127.0.0.1:{port}" for port in self.ports]
        for replica, place in zip(self.replicas, places, strict=True):
            copy_installation(self.user, replica).start("--listen", place, *flags)
        self.addresses = [replica.tls_address for replica in self.replicas]
        self.user.env["PQSIGN_ADDRESS"] = ",".join(self.addresses)
        return self

    def revive(self, index: int) -> None:
        self.replicas[index].start("--listen", self.addresses[index])

    def await_signing(self, *indexes: int) -> None:
        for replica in (self.replicas[index] for index in indexes):
            before = counted(replica, SIGNATURES)
            wait_until(lambda r=replica, b=before: counted(r, SIGNATURES) > b, "signatures")

    def sealed(self) -> list[bool]:
        return [is_sealed(replica) for replica in self.replicas]

    def disturb(self) -> None:
        """Kills, restarts and seals a replica, each while all three sign."""
        first, second, third = self.replicas
        self.await_signing(0, 1, 2)
        first.stop(signal.SIGKILL)
        self.revive(0)
        self.await_signing(0, 1, 2)
        began = time.monotonic()
        assert second.stop() == 0
        assert time.monotonic() - began < 5, "a health watch held up the drain"
        self.revive(1)
        self.await_signing(0, 1, 2)
        third.api.Seal()
        self.await_signing(0, 1)
        ok(third, "unseal")
        self.await_signing(0, 1, 2)


@pytest.fixture
def fleet(new_daemon: NewDaemon) -> Iterator[Fleet]:
    """Not yet started."""
    with contextlib.ExitStack() as stack:
        yield Fleet(new_daemon, [stack.enter_context(ports.reserved()) for _ in range(3)])


@contextlib.contextmanager
def running(user: Daemon, *command: str | Path) -> Iterator[Any]:
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=user.env, cwd=user.home, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(process: Any, stdin: bytes = b"") -> bytes:
    stdout, stderr = process.communicate(stdin, timeout=TIMEOUT_SECONDS)
    assert (process.returncode, stderr) == (0, b"")
    return bytes(stdout)


def with_hosts(user: Daemon, *lines: str) -> None:
    """From now on, the user's commands see these lines as /etc/hosts."""
    hosts = user.home / "hosts"
    hosts.write_text("".join(line + "\n" for line in lines))
    script = 'mount --bind "$0" /etc/hosts && exec "$@"'
    user.as_user = ["unshare", "--mount", "sh", "-c", script, str(hosts)]
    user.env |= {"no_proxy": "signer.test", "no_grpc_proxy": "signer.test"}


def test_a_sealed_daemon_is_live_but_not_ready(daemon: Daemon) -> None:
    daemon.api.Seal()
    assert "it is sealed" in refused(daemon, "health")
    assert ok(daemon, "health", "--live") == "LIVE\n"
    daemon.stop()
    assert "cannot reach" in refused(daemon, "health", "--live")


@pytest.mark.parametrize("shape", ["--concurrency 8", "--concurrency 6 --batch 256"])
def test_the_load_sees_no_failure_while_replicas_come_and_go(fleet: Fleet, shape: str) -> None:
    flags = f"--json --warm-up 0 --duration 120 --operation sign=3,verify=1 {shape}"
    with started(fleet.start().user, flags) as process:
        wait_until(lambda: sum(counted(r, SIGNATURES) for r in fleet.replicas) > 100, "the load")
        fleet.disturb()
        process.send_signal(signal.SIGINT)
        total = json.loads(finish(process))["runs"][0]["total"]
    assert (total["call_errors"], total["item_errors"], total["wrong"]) == ({}, {}, 0)


def test_the_pkcs11_module_sees_none_either(fleet: Fleet) -> None:
    script = f"""
import select, sys
sys.path.append({str(clients.PYTHON_PKCS11.ensure())!r})
import pkcs11
with pkcs11.lib({str(PKCS11_MODULE)!r}).get_token().open() as session:
    key = session.get_key(pkcs11.ObjectClass.PRIVATE_KEY, label={KEY!r})
    while not select.select([sys.stdin], [], [], 0)[0]:
        key.sign(b"m")
"""
    with running(fleet.start().user, sys.executable, "-c", script) as process:
        fleet.disturb()
        output_of(process)


def test_the_items_of_a_batch_survive_a_seal(fleet: Fleet) -> None:
    user = fleet.start("--workers", "1", "--backend", "portable").user
    files = [f"{number}.txt" for number in range(3000)]
    for name in files:
        (user.home / name).write_text(name)

    def seal_one_at_work() -> bool:
        """False if all was signed before a queue was seen."""
        with running(user, "pqsign", "sign", "--key", KEY, "--jobs", "16", *files) as process:
            busy = None
            while busy is None and process.poll() is None:
                queued = (r for r in fleet.replicas if r.metric("pqsign_queue_depth") > 128)
                busy = next(queued, None)
            if busy:
                busy.api.Seal()
            output_of(process)
        return busy is not None

    assert any(seal_one_at_work() for _ in range(5))
    ok(user, "verify", "--key", KEY, *files)


def test_a_silent_replica_is_dropped_within_the_timeout(fleet: Fleet) -> None:
    flags = "--json --warm-up 0 --duration 120 --rate 100"
    with started(fleet.start().user, flags) as process:
        fleet.await_signing(0, 1, 2)
        silent = fleet.replicas[0]
        os.kill(silent.pid, signal.SIGSTOP)
        try:
            for _ in range(3):
                fleet.await_signing(1, 2)
            process.send_signal(signal.SIGINT)
            (run,) = json.loads(finish(process))["runs"]
        finally:
            silent.stop(signal.SIGKILL)
    assert run["total"]["call_errors"] == {}
    assert 5e6 < run["operations"]["sign"]["latency_us"]["max"] < 20e6


def test_the_load_does_not_hide_overload(fleet: Fleet) -> None:
    user = fleet.start("--workers", "1", "--backend", "portable", "--max-pending-mib", "64").user
    run = one_run(user, "--batch 512 --concurrency 60 --count 60 --check-percent 0")
    refusals = sum(
        replica.metric("pqsign_requests_total", method="BatchSign", code="RESOURCE_EXHAUSTED")
        for replica in fleet.replicas
    )
    assert run["total"]["call_errors"] == {"RESOURCE_EXHAUSTED": refusals}


def uploading_replica(fleet: Fleet) -> Daemon:
    def busy() -> list[Daemon]:
        return [r for r in fleet.replicas if r.metric("pqsign_pending_bytes") >= MIB]

    wait_until(busy, "the upload")
    return busy()[0]


@pytest.mark.parametrize("fault", ["killed", "killed in mid-write", "sealed"])
def test_an_upload_from_a_pipe_moves_to_another_replica(fleet: Fleet, fault: str) -> None:
    user = fleet.start().user
    message = random.Random(1).randbytes(16 * MIB)
    with running(user, "pqsign", "sign", "--key", "bound", "-") as process:
        process.stdin.write(message[: 2 * MIB])
        victim = uploading_replica(fleet)
        if fault == "sealed":
            victim.api.Seal()
        elif fault == "killed":
            victim.stop(signal.SIGKILL)
        else:
            os.kill(victim.pid, signal.SIGSTOP)
            threading.Timer(0.2, victim.stop, [signal.SIGKILL]).start()
        (user.home / "file.sig").write_bytes(output_of(process, message[2 * MIB :]))
    ok(user, "verify", "--key", "bound", "--signature", "file.sig", "-", stdin=message)


def test_a_long_upload_starts_again_only_from_a_file(fleet: Fleet) -> None:
    user = fleet.start().user
    with (user.home / "file").open("wb") as file:
        file.truncate(128 * MIB)
    with running(user, "pqsign", "sign", "--key", "bound", "file") as process:
        counters = Path(f"/proc/{process.pid}/io")
        wait_until(lambda: int(counters.read_text().split()[1]) > 32 * MIB, "the upload")
        process.send_signal(signal.SIGSTOP)
        victim = uploading_replica(fleet)
        victim.stop(signal.SIGKILL)
        process.send_signal(signal.SIGCONT)
        output_of(process)
    ok(user, "verify", "--key", "bound", "file")

    fleet.revive(fleet.replicas.index(victim))
    with running(user, "pqsign", "sign", "--key", "bound", "-") as process:
        process.stdin.write(bytes(32 * MIB))
        uploading_replica(fleet).stop(signal.SIGKILL)
        signature, _ = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, signature) == (2, b"")


def test_calls_that_are_not_repeated_go_only_to_a_ready_replica(fleet: Fleet) -> None:
    first, second, third = fleet.start().replicas
    first.stop()
    second.api.Seal()
    for number in range(4):
        ok(fleet.user, "key", "create", f"k{number}")
        third.api.GetKey(name=f"k{number}")
    assert ok(fleet.user, "health") == "SERVING\n"
    assert records(second, "KeyGen") == []


def test_with_none_ready_the_cause_is_the_daemons_own(fleet: Fleet) -> None:
    user = fleet.start().user
    assert ok(user, "seal", "now").count("State: sealed") == 3
    fleet.replicas[0].stop()
    assert "sealed" in refused(user, "sign", "--key", KEY, "file")
    assert "sealed" in refused(user, "key", "create", "k")
    assert "it is sealed" in refused(user, "health")
    assert "ML-DSA-65" in ok(user, "algorithms")
    ok(user, "health", "--live")


def test_unseal_opens_every_replica_or_names_the_rest(fleet: Fleet) -> None:
    user = fleet.user
    (user.home / "secret").write_bytes(PASSPHRASE)
    ok(user, "seal", "change", "--to-passphrase-file", "secret")
    assert fleet.start().sealed() == [True] * 3
    fleet.replicas[0].stop()
    said = refused(user, "unseal", stdin=PASSPHRASE)
    assert f"1 of 3 replicas could not be unsealed: {fleet.addresses[0]}\n" in said
    fleet.revive(0)
    assert fleet.sealed() == [True, False, False]
    assert ok(user, "unseal", "--passphrase-file", "secret").count("State: unsealed") == 3
    assert fleet.sealed() == [False] * 3


def test_each_share_reaches_every_replica(fleet: Fleet) -> None:
    user = fleet.user
    ok(user, "seal", "change", "--to-shares", "shares", "--threshold", "2", "--count", "3")
    one, two = shares(user.home / "shares", 1, 2)
    fleet.start()
    assert ok(user, "unseal", "--share", one).count("Shares given: 1 (1 more") == 3
    fleet.replicas[2].stop()
    fleet.revive(2)
    assert ok(user, "unseal", "--share", one).count("Shares given: 1 (1 more") == 3
    ok(user, "unseal", "--share", two)
    assert fleet.sealed() == [False] * 3


def test_a_backup_comes_from_a_ready_replica(fleet: Fleet) -> None:
    ok(fleet.user, "backup", "init", "recovery", "--threshold", "1", "--count", "1")
    for replica in fleet.start().replicas[:2]:
        replica.api.Seal()
    assert "Key versions saved: 2" in ok(fleet.user, "backup", "create", "backup")


def test_a_token_works_on_every_replica(guarded: Guarded, new_daemon: NewDaemon) -> None:
    user = guarded.start(guarded.job_rule("sign")).daemon
    user.stop()
    replicas = [copy_installation(user, new_daemon()) for _ in range(2)]
    for replica in replicas:
        replica.env["no_proxy"] = "127.0.0.1"
        replica.start("--listen", "127.0.0.1:0")
        await_keys(replica)
    user.env["PQSIGN_ADDRESS"] = ",".join(replica.tls_address for replica in replicas)
    user.env["PQSIGN_TOKEN"] = guarded.issuer.token()
    (user.home / "file").write_text("m")
    for sealed in replicas:
        sealed.api.Seal()
        ok(user, "sign", "--key", "release/a", "file")
        assert records(sealed, "denials") == []
        ok(sealed, "unseal")
    assert [len(records(replica, "Sign")) for replica in replicas] == [1, 1]


def test_a_list_of_hosts_needs_one_server_name(fleet: Fleet) -> None:
    user = fleet.start(places=("127.0.0.2:0", "127.0.0.3:0", "127.0.0.4:0")).user
    assert "needs --tls-server-name" in refused(user, "health")
    assert "Hostname Verification" in refused(user, "health", "--tls-server-name", "other.test")
    assert "only IP addresses" in refused(user, "health", "--address", "localhost:1,localhost:2")
    user.env["PQSIGN_TLS_SERVER_NAME"] = "signer.test"
    assert ok(user, "seal", "status").count("State: unsealed") == 3
    ok(user, "sign", "--key", KEY, "file")


@needs_root
def test_a_name_stands_for_each_of_its_records(fleet: Fleet) -> None:
    port = fleet.ports[0]
    hosts = ("127.0.0.2", "127.0.0.3", "127.0.0.4")
    fleet.start(places=tuple(f"{host}:{port}" for host in hosts))
    user = fleet.user
    user.env["PQSIGN_ADDRESS"] = f"signer.test:{port}"

    with_hosts(user, "127.0.0.2 signer.test")
    assert ok(user, "seal", "now").startswith("State: sealed")
    assert "sealed" in refused(user, "sign", "--key", KEY, "file")

    with_hosts(user, *(f"{host} signer.test" for host in hosts))
    assert ok(user, "unseal").count("State: unsealed") == 3
    with running(user, *user.as_user, "pqsign-load", "--rate=100", "--warm-up=0") as process:
        fleet.await_signing(0, 1, 2)
        process.send_signal(signal.SIGINT)
        output_of(process)
