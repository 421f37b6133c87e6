"""What the client library repeats, and what it does not."""

import json
import re
import signal
import subprocess

import pytest

from api import METHODS
from test_cli import ok, refused
from tools.cache import ROOT


def test_the_policy_names_real_unary_methods():
    header = (ROOT / "client/retry_policy.h").read_text()
    (config,) = json.loads(re.findall(r'R"\((.*)\)"', header, re.DOTALL)[0])["methodConfig"]
    for name in config["name"]:
        method = METHODS[name["method"]]
        assert method.containing_service.full_name == name["service"]
        assert not (method.client_streaming or method.server_streaming)


@pytest.mark.parametrize(
    ("command", "method", "attempts"),
    [
        ("sign --key release/a file", "Sign", 5),
        ("key create release/b", "KeyGen", 1),
        ("key rotate release/a", "RotateKey", 1),
    ],
)
def test_only_safe_calls_are_repeated(guarded, command, method, attempts):
    rule = guarded.job_rule("sign", "create", "rotate") | {"rate": "1/day"}
    daemon = guarded.start(rule).await_keys().daemon
    daemon.env |= {"PQSIGN_ADDRESS": daemon.tls_address, "PQSIGN_TOKEN": guarded.issuer.token()}
    (daemon.home / "file").write_text("m")
    ok(daemon, "key", "create", "release/first")
    assert "allows only" in refused(daemon, *command.split())
    refusals = daemon.metric("pqsign_requests_total", method=method, code="RESOURCE_EXHAUSTED")
    assert refusals == attempts


def test_a_run_goes_on_after_the_daemon_restarts(daemon):
    daemon.api.KeyGen(name="k")
    command = ["pqsign", "sign", "--key", "k", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=daemon.env, **pipes) as process:
        process.stdin.write(bytes(1 << 20))  # More than a pipe holds, so it has the key.
        daemon.stop(signal.SIGKILL)
        daemon.start()
        signature, _ = process.communicate()
    assert daemon.api.Verify(key="k", message=bytes(1 << 20), signature=signature).valid


def test_retries_keep_to_the_deadline(new_daemon):
    assert "within 0.3 s" in refused(new_daemon(), "key", "list", "--timeout", "0.3")
