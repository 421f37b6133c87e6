"""The clients with tokens and under rules, and `pqsign policy check`."""

import re
import subprocess
from pathlib import Path

import oracle
from guarded import Guarded, rule
from harness import NewDaemon
from test_cli import ok, refused


def test_a_job_signs_with_a_token_and_no_certificate(guarded: Guarded) -> None:
    daemon = guarded.start(guarded.job_rule("sign")).daemon
    token = daemon.home / "token"
    token.write_text(f"\ufeff{guarded.issuer.token()}\r\n\r\n")
    daemon.env["PQSIGN_ADDRESS"] = daemon.tls_address
    assert "a client certificate or a token" in refused(daemon, "key", "list")
    pem = ok(daemon, "key", "public", "release/a", "--token-file", str(token)).decode()

    daemon.env["PQSIGN_TOKEN_FILE"] = str(token)
    message = bytes(1 << 20)
    for allow, uploads in [(["sign"], 1), (["sign", "sign-mu"], 1)]:
        guarded.reload(guarded.job_rule(*allow))
        signed = daemon.cli("sign", "--key", "release/a", "-", stdin=message)
        assert oracle.verifies(pem, message, signed.stdout), signed.stderr
        assert daemon.metric("pqsign_requests_total", method="SignChunked") == uploads
    assert daemon.metric("pqsign_requests_total", code="PERMISSION_DENIED") == 0

    assert 'no rule grants read on key "root"' in refused(daemon, "key", "public", "root")
    assert "standard input" in refused(daemon, "key", "list", "--token-file", "-")
    token.write_text('{"value": "a.b.c"}')
    assert f"{token}: the token is not a JWT" in refused(daemon, "key", "list")


def test_load_with_a_token(guarded: Guarded) -> None:
    daemon = guarded.start(guarded.job_rule("create", "sign") | {"keys": "load-*"}).daemon
    command = ["pqsign-load", "--address", daemon.tls_address, "--count=50", "--connections=2"]
    env = daemon.env | {"PQSIGN_TOKEN": guarded.issuer.token()}
    subprocess.run(command, env=env, check=True, capture_output=True)
    assert daemon.metric("pqsign_requests_total", method="Sign", code="OK") >= 50


def test_policy_check_explains_a_decision(guarded: Guarded) -> None:
    home = guarded.daemon
    rules = rule("ca", "root", "sign", socket="ca", rate="5/minute"), guarded.job_rule("sign")
    guarded.policy.write_text(guarded.text(*rules))
    (home.home / "token").write_text(guarded.issuer.token())
    assert b"OK. Rules: 2. Issuers: 1." in ok(home, "policy", "check")
    claims = f"--claim iss={guarded.issuer.url} --claim aud=pqsign --claim repository_id=7\x1b"
    for arguments, status, said in [
        (
            "--token token --key release/a",
            0,
            r'is for a socket.\nRule "job" \(line \d+\) allows it',
        ),
        ("--token token --key root", 1, r"covers only release/\*.\nDENIED"),
        ("--token token --key release/a --operation sign-mu", 1, "does not allow sign-mu"),
        (f"{claims} --key release/a", 1, r"needs repository_id 74, and the caller has 7\\x1b"),
        ("--socket ca --key root", 0, "5 times in 60 s.\nALLOWED"),
        ("--socket ca --key root --operation administer", 2, "must be one of"),
        ("--key root", 2, "needs a caller"),
        ("--socket ca", 2, "--key"),
        ("token", 2, "token, line 1: "),
    ]:
        result = home.cli("policy", "check", *arguments.split())
        assert result.returncode == status, arguments
        assert re.search(said, (result.stdout + result.stderr).decode()), result


def test_the_starter_policy_and_the_manuals(new_daemon: NewDaemon) -> None:
    home = new_daemon()
    ok(home, "tls", "init")
    check = "policy", "check", "--key", "k", "--certificate"
    client, server = home.tls_dir / "client.pem", home.tls_dir / "server.pem"
    assert home.cli(*check, client).returncode == 0
    assert home.cli(*check, client, "--operation", "destroy").returncode == 1
    assert home.cli(*check, server).returncode == 1

    manual = (Path(__file__).parents[2] / "docs/access.md").read_text()
    policy = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[0]
    assert b"OK. Rules: 4." in home.cli("policy", "check", "-", stdin=policy.encode()).stdout
