"""The images, run as compose.yaml runs them. run-in-podman.sh builds them and starts this."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import pytest

import oracle
from harness import wait_until
from podman_stack import Stack, podman
from prometheus_api import Prometheus, panel_queries

BASE_IMAGE = os.environ.get("PQSIGN_TEST_BASE_IMAGE", "")
pytestmark = pytest.mark.skipif(not BASE_IMAGE, reason="run tests/deploy/run-in-podman.sh")


def is_healthy(stack: Stack) -> bool:
    with contextlib.suppress(AssertionError):
        podman("healthcheck", "run", stack.name("pqsignd"))
        return True
    return False


def bring_up(stack: Stack, *certificate_flags: str) -> None:
    stack.run("certificates", *certificate_flags)
    stack.start("pqsignd")
    wait_until(lambda: is_healthy(stack), "the health check")


def take_down(stack: Stack) -> None:
    podman("stop", stack.name("pqsignd"))
    assert stack.inspect("pqsignd")["State"]["ExitCode"] == 0
    podman("rm", stack.name("pqsignd"))


def call(stack: Stack, arguments: str, stdin: bytes = b"") -> bytes:
    """Runs the CLI in a caller's container, over mutual TLS."""
    return stack.run("load", command=f"pqsign --address pqsignd:8443 {arguments}", stdin=stdin)


def authority(stack: Stack) -> bytes:
    return stack.run("certificates", "--entrypoint=cat", command="/tls/client/ca.pem")


@pytest.fixture
def stack() -> Iterator[Stack]:
    with contextlib.closing(Stack(BASE_IMAGE)) as stack:
        bring_up(stack)
        yield stack


def test_a_new_container_signs_with_the_same_key(stack):
    call(stack, "key create release")
    public_key, first_authority = call(stack, "key public release").decode(), authority(stack)
    assert oracle.verifies(public_key, b"one", call(stack, "sign --key release -", b"one"))

    take_down(stack)
    bring_up(stack)
    assert authority(stack) == first_authority
    assert oracle.verifies(public_key, b"two", call(stack, "sign --key release -", b"two"))

    take_down(stack)
    bring_up(stack, "--env=RENEW=1")
    assert authority(stack) != first_authority
    assert oracle.verifies(public_key, b"three", call(stack, "sign --key release -", b"three"))


def test_daemon_is_confined_and_still_locks_memory(stack):
    process = Path(f"/proc/{stack.inspect('pqsignd')['State']['Pid']}")
    lines = (process / "status").read_text().splitlines()
    status = {key: values for key, *values in map(str.split, lines)}
    assert status["Uid:"] == ["65532"] * 4
    assert status["CapBnd:"] == status["CapEff:"] == ["0" * 16]
    assert status["NoNewPrivs:"] == ["1"]
    assert int(status["VmLck:"][0]) > 0
    mounts = [line.split() for line in (process / "mounts").read_text().splitlines()]
    assert [mount[3].split(",")[0] for mount in mounts if mount[1] == "/"] == ["ro"]


def test_volumes_keep_the_secrets_apart(stack):
    assert stack.files_in("seal") == {"seal.key"}
    assert "keys.db" in stack.files_in("data")
    assert stack.files_in("server-tls") == {"ca.pem", "server.pem", "server-key.pem", "policy.yaml"}
    assert stack.files_in("client-tls") == {"ca.pem", "client.pem", "client-key.pem"}


def test_health_check_fails_without_a_daemon(stack):
    with pytest.raises(AssertionError, match="pqsign: "):
        stack.run("pqsignd", command="pqsign health")


def test_load_service_fills_every_panel(stack):
    stack.start("prometheus")
    prometheus = Prometheus("127.0.0.1:9090")

    def has_data(*queries: str) -> bool:
        with contextlib.suppress(OSError):  # It is still starting.
            return all(map(prometheus.values, queries))
        return False

    with stack.network():
        wait_until(lambda: has_data("pqsign_build_info"), "the first scrape")
    stack.run("load")
    with stack.network():
        queries = [query for query in panel_queries().values() if "pqsign_lease" not in query]
        wait_until(lambda: has_data(*queries), "data in every panel but a replica's")
