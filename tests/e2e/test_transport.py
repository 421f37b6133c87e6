"""The socket, mutual TLS, health, reflection and shutdown."""

import contextlib
import json
import os
import queue
import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

import grpc
import pytest

from api import TIMEOUT_SECONDS, request
from harness import Daemon, NewDaemon, fails, needs_root, wait_until


def grpcurl(daemon: Daemon, *arguments: str, data: object = None) -> str:
    options = ["-plaintext", *([] if data is None else ["-d", json.dumps(data)])]
    return subprocess.check_output(
        ["grpcurl", *options, f"unix://{daemon.socket}", *arguments], text=True
    )


def handshake(daemon: Daemon, *options: str) -> str:
    identity = ["-CAfile", "ca.pem", "-cert", "client.pem", "-key", "client-key.pem"]
    command = ["openssl", "s_client", "-connect", daemon.tls_address, "-alpn", "h2", "-brief"]
    result = subprocess.run(
        [*command, *identity, *options],
        cwd=daemon.tls_dir,
        input=b"",
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    return result.stderr.decode()


def open_upload(daemon: Daemon) -> tuple[queue.SimpleQueue[Any], Any]:
    """A call that the daemon has admitted, and that ends when None is put in the queue."""
    daemon.api.KeyGen(name="a")
    parts: queue.SimpleQueue[Any] = queue.SimpleQueue()
    parts.put(request("SignChunked", header={"key": "a"}))
    call = daemon.api.stub("SignChunked").future(iter(parts.get, None))
    wait_until(lambda: daemon.metric("pqsign_pending_bytes", lane="bulk"), "the upload")
    return parts, call


def test_grpcurl_needs_no_proto_file(daemon: Daemon) -> None:
    assert {"pqsign.v1.KeyService", "pqsign.v1.SigningService"} < set(
        grpcurl(daemon, "list").split()
    )
    grpcurl(daemon, "pqsign.v1.KeyService/KeyGen", data={"name": "a"})
    verdict = grpcurl(daemon, "pqsign.v1.SigningService/Verify", data={"key": "a", "message": ""})
    assert json.loads(verdict) == {"valid": False}
    for service in ("", "pqsign.v1.KeyService", "pqsign.v1.SigningService", "pqsign.v1.KemService"):
        health = grpcurl(daemon, "grpc.health.v1.Health/Check", data={"service": service})
        assert json.loads(health) == {"status": "SERVING"}


@needs_root
def test_another_user_cannot_open_the_socket(new_daemon: NewDaemon) -> None:
    daemon, stranger = new_daemon(), new_daemon(ordinary_user=True)
    path = daemon.home / "s.sock"
    daemon.home.chmod(0o755)
    daemon.start("--socket", path)
    connect = f"import socket; print(socket.socket(socket.AF_UNIX).connect_ex('{path}'))"
    assert subprocess.check_output([sys.executable, "-c", connect]) == b"0\n"
    assert subprocess.check_output([*stranger.as_user, sys.executable, "-c", connect]) == b"13\n"


def test_socket_paths(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    precious = daemon.home / "precious"
    precious.write_text("mine")
    assert "is not a socket" in daemon.refusal("--socket", precious)
    assert precious.read_text() == "mine"
    assert "under 108 bytes" in daemon.refusal("--socket", daemon.home / ("s" * 100))

    odd = daemon.home / "a %41?é#.sock"
    daemon.start("--socket", odd)
    assert odd.is_socket()
    assert daemon.stop() == 0
    assert not odd.exists()


def test_tcp_needs_a_certificate_from_our_authority(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start_with_tls()
    assert daemon.connect_with_tls().KeyGen(name="a").key.version == 1

    other = daemon.home / "other"
    assert daemon.cli("tls", "init", other).returncode == 0
    ca = (daemon.tls_dir / "ca.pem").read_bytes()
    foreign = [(other / name).read_bytes() for name in ("client-key.pem", "client.pem")]
    ssl = grpc.ssl_channel_credentials
    for credentials in (None, ssl(ca, *foreign)):
        with fails("UNAVAILABLE"):
            daemon.connect(daemon.tls_address, credentials).ListKeys()
    assert daemon.metric("pqsign_requests_total", method="ListKeys") == 0


def test_tls_is_1_3_and_prefers_a_post_quantum_group(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start_with_tls()
    assert "Negotiated TLS1.3 group: X25519MLKEM768" in handshake(daemon)
    assert "CONNECTION ESTABLISHED" in handshake(daemon, "-groups", "X25519")
    assert "CONNECTION ESTABLISHED" not in handshake(daemon, "-tls1_2")


def test_tls_files_as_an_editor_saves_them(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    assert daemon.cli("tls", "init", daemon.tls_dir).returncode == 0
    flags: list[str | Path] = []
    for flag, name in {"ca": "ca.pem", "cert": "server.pem", "key": "server-key.pem"}.items():
        text = "\ufeffSubject: pqsign\n\n" + (daemon.tls_dir / name).read_text() + "\n\n"
        (daemon.home / name).write_text(text, newline="\r\n")
        flags += [f"--tls-{flag}", daemon.home / name]
    daemon.start("--listen", "127.0.0.1:0", *flags)
    assert daemon.connect_with_tls().KeyGen(name="a").key.version == 1


def test_bad_tls_files(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    listen = ("--listen", "127.0.0.1:0")
    assert "pqsign tls init" in daemon.refusal(*listen)
    assert daemon.cli("tls", "init", daemon.tls_dir).returncode == 0
    for flag, path, cause in [
        ("--tls-key", daemon.tls_dir / "client-key.pem", "is not the key of"),
        ("--tls-key", daemon.tls_dir / "server.pem", 'not a "PRIVATE KEY"'),
        ("--tls-ca", daemon.tls_dir / "server-key.pem", "holds no certificate"),
        ("--tls-cert", Path(os.devnull), os.devnull),
    ]:
        assert cause in daemon.refusal(*listen, flag, path)


def test_ml_dsa_certificates(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    daemon.tls_dir.mkdir(parents=True)
    command = ["openssl", "req", "-x509", "-newkey", "ML-DSA-65", "-noenc", "-subj", "/CN=test"]
    subprocess.run([*command, "-keyout", "k", "-out", "c"], cwd=daemon.tls_dir, check=True)
    for name in ("ca.pem", "server.pem", "client.pem", "server-key.pem", "client-key.pem"):
        (daemon.tls_dir / name).symlink_to("k" if "key" in name else "c")
    (daemon.tls_dir / "policy.yaml").write_text("rules: []")
    assert "Signature type: mldsa65" in handshake(daemon.start("--listen", "127.0.0.1:0"))


def test_the_limit_on_connections(daemon: Daemon) -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    greetings = []
    with contextlib.ExitStack() as stack:
        for _ in range(1025):
            connection = stack.enter_context(socket.socket(socket.AF_UNIX))
            connection.connect(str(daemon.socket))
            greetings.append(bool(connection.recv(1)))  # HTTP/2's settings, or the end.
    assert greetings == [True] * 1024 + [False]


def test_ports_in_use(new_daemon: NewDaemon) -> None:
    first, second = new_daemon().start_with_tls(), new_daemon()
    assert second.cli("tls", "init", second.tls_dir).returncode == 0
    assert f"cannot listen on {first.tls_address}" in second.refusal("--listen", first.tls_address)
    said = second.refusal("--metrics-address", first.metrics_address)
    assert f"cannot serve metrics on {first.metrics_address}: the port is in use" in said
    assert "Metrics" not in second.start("--metrics-address", "off").log


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_signal_drains_calls(daemon: Daemon, stop: signal.Signals) -> None:
    parts, call = open_upload(daemon)
    os.kill(daemon.pid, stop)

    def refuses_connections() -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(daemon.socket)) != 0

    wait_until(refuses_connections, "the daemon to stop listening")
    parts.put(request("SignChunked", chunk=b"late"))
    parts.put(None)
    signature = call.result().response.signature
    assert daemon.wait() == 0
    assert daemon.start().api.Verify(key="a", message=b"late", signature=signature).valid


def test_a_hangup_changes_nothing(daemon: Daemon) -> None:
    os.kill(daemon.pid, signal.SIGHUP)
    assert daemon.api.KeyGen(name="a").key.version == 1


def test_draining_gives_up_on_a_stalled_call(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start("--drain-seconds", "0")
    parts, call = open_upload(daemon)
    assert daemon.stop() == 0
    assert call.code().name in {"UNAVAILABLE", "CANCELLED"}
    parts.put(None)
