"""`pqsign tls init`, and the CLI over mutual TLS."""

import socket
import subprocess
from collections.abc import Callable

import pytest

from harness import Daemon
from test_cli import ok, refused
from test_cli_openssl import openssl

FILES = ["ca.pem", "client-key.pem", "client.pem", "policy.yaml", "server-key.pem", "server.pem"]


@pytest.fixture
def home(new_daemon: Callable[..., Daemon]) -> Daemon:
    """An installation whose daemon is not running."""
    return new_daemon()


def test_certificates_pass_strict_checks(home: Daemon) -> None:
    ok(home, "tls", "init", "--host", "signer.example", "--host", "192.0.2.1", "a/b")
    folder = home.home / "a/b"
    assert sorted(path.name for path in folder.iterdir()) == FILES
    for private in (folder, folder / "server-key.pem", folder / "client-key.pem"):
        assert private.stat().st_mode & 0o077 == 0
    verify = "verify -x509_strict -CAfile a/b/ca.pem -purpose"
    assert b"OK" in openssl(home, f"{verify} sslserver a/b/server.pem")
    assert b"OK" in openssl(home, f"{verify} sslclient a/b/client.pem")
    with pytest.raises(subprocess.CalledProcessError):
        openssl(home, f"{verify} sslserver a/b/client.pem")
    names = openssl(home, "x509 -in a/b/server.pem -noout -ext subjectAltName").splitlines()[1]
    assert names.decode().strip().split(", ") == [
        "DNS:localhost",
        "IP Address:127.0.0.1",
        "IP Address:0:0:0:0:0:0:0:1",
        "DNS:signer.example",
        "IP Address:192.0.2.1",
    ]


@pytest.mark.parametrize("name", FILES)
def test_nothing_is_overwritten(home: Daemon, name: str) -> None:
    home.tls_dir.mkdir(parents=True)
    (home.tls_dir / name).write_text("mine")
    assert name in refused(home, "tls", "init")
    assert {path.name: path.read_text() for path in home.tls_dir.iterdir()} == {name: "mine"}


def test_a_host_is_one_name(home: Daemon) -> None:
    for host in ("a,DNS:b", "a:443", "a\nb", "a..b", "bücher.example", "1.2.3.256", "*"):
        assert "neither an ASCII DNS name" in refused(home, "tls", "init", "--host", host)
    assert "must not be empty" in refused(home, "tls", "init", "--host", "")
    assert not home.tls_dir.exists()


def test_calls_over_tls(home: Daemon, new_daemon: Callable[..., Daemon]) -> None:
    server = new_daemon().start_with_tls()
    address = ("--address", server.tls_address)
    ok(server, "key", "create", "k", *address)

    assert "pqsign tls init" in refused(home, "health", *address)
    ok(home, "tls", "init")
    assert "certificate" in refused(home, "health", *address)
    ca = ("--tls-ca", server.tls_dir / "ca.pem")
    assert "cannot reach" in refused(home, "health", *address, *ca)
    cert = ("--tls-cert", server.tls_dir / "client.pem")
    assert "not the key of" in refused(home, "health", *address, *ca, *cert)
    ok(home, "health", *address, *ca, *cert, "--tls-key", server.tls_dir / "client-key.pem")

    for name in FILES:
        pem = (server.tls_dir / name).read_bytes()
        untidy = b"\xef\xbb\xbfA note\n" + pem.replace(b"\n", b"\r\n\r\n  ")
        (home.home / name).write_bytes(untidy)
    home.env["PQSIGN_TLS_DIR"] = str(home.home)
    assert ok(home, "key", "list", *address).startswith(b"k ")


def test_local_calls_ignore_a_proxy(home: Daemon) -> None:
    home.start_with_tls()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        home.env |= {
            "grpc_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "no_grpc_proxy": "other.example",
        }
        port = home.tls_address.split(":")[-1]
        for address in (home.address, home.tls_address, f"localhost:{port}"):
            assert ok(home, "health", "--address", address) == b"SERVING\n"
