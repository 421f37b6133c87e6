"""The CI examples and their guide. The local issuer stands in for GitHub's and GitLab's."""

import json
import re
import shutil
import subprocess
import tarfile
import time

import pytest
import yaml

import manual
import oracle
from issuer import JOB_TOKEN
from test_cli import ok, refused
from tools.cache import ROOT

EXAMPLES = ROOT / "deploy/ci"
GITHUB = {"ref_protected": "true", "event_name": "push"}
GITLAB = {
    "sub": "project_path:acme/app:ref_type:tag:ref:v1",
    "repository_id": None,
    "project_id": "22",
    "ref": "v1",
    "ref_path": "refs/tags/v1",
    "ref_protected": "true",
    "pipeline_source": "push",
}


def load(name):
    return yaml.safe_load((EXAMPLES / name).read_text())


def trust(guarded, policy):
    """Points the example's rules at the local issuer, and puts in its ids."""
    text = re.sub(r"issuer: .*", f"issuer: {guarded.issuer.url}", policy.read_text())
    text = text.replace("YOUR_REPOSITORY_ID", "74").replace("YOUR_PROJECT_ID", "22")
    issuers = [{"url": guarded.issuer.url} | guarded.source]
    guarded.policy.write_text(f"{text}\nissuers: {json.dumps(issuers)}\n")


@pytest.fixture
def ci(guarded):
    """A daemon under the example's rules, and a repository in `guarded.checkout`."""
    trust(guarded, EXAMPLES / "policy.yaml")
    daemon = guarded.daemon.start("--listen=127.0.0.1:0")
    guarded.pem = daemon.api.KeyGen(name="release/app").key.public_key_pem
    guarded.checkout = daemon.home / "checkout"
    shutil.copytree(EXAMPLES / "github-action", guarded.checkout / ".github/actions/pqsign")
    commit = "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a"
    manual.run(commit, guarded.checkout, daemon.env)
    guarded.issuer.job_claims = GITHUB
    return guarded.await_keys()


def runner(ci):
    """A job's environment. It finds none of the daemon's own files."""
    return {"PATH": ci.daemon.env["PATH"], "HOME": str(ci.checkout), "no_proxy": "127.0.0.1"}


def expand(text, **contexts):
    return re.sub(r"\$\{\{ (\w+)\.(\S+) }}", lambda m: contexts[m[1]][m[2]], text)


def run_action(ci, env, step, **changes):
    folder = ci.checkout / step["uses"]
    action = yaml.safe_load((folder / "action.yml").read_text())
    variables = {
        "PQSIGN_ADDRESS": ci.daemon.tls_address,
        "PQSIGN_CA": ci.authority.pem.decode().replace("\n", "\r\n"),
    }
    given = {name: expand(text, vars=variables) for name, text in step["with"].items()} | changes
    assert set(given) <= set(action["inputs"])
    inputs = {name: given.get(name, it.get("default")) for name, it in action["inputs"].items()}
    (own,) = action["runs"]["steps"]
    env = env | {name: expand(text, inputs=inputs) for name, text in own["env"].items()}
    env |= {
        "GITHUB_ACTION_PATH": str(folder),
        "GITHUB_OUTPUT": str(ci.daemon.home / "output"),
        "RUNNER_TEMP": str(ci.daemon.home),
    }
    return manual.attempt(own["run"], ci.checkout, env)


def github_job(ci, **inputs):
    job = load("github-workflow.yml")["jobs"]["sign"]
    assert job["permissions"]["id-token"] == "write"
    env = runner(ci) | ci.issuer.job_environment()
    _, build, sign, _ = job["steps"]  # The two others are GitHub's own.
    manual.run(build["run"], ci.checkout, env)
    return run_action(ci, env, sign, **inputs)


def gitlab_job(ci):
    job = load("gitlab-ci.yml")["sign"]
    env = runner(ci) | {
        "PQSIGN_ADDRESS": ci.daemon.tls_address,
        "PQSIGN_TLS_CA": str(ci.daemon.tls_dir / "ca.pem"),
    }
    for name, token in job["id_tokens"].items():
        env[name] = ci.issuer.token(aud=token["aud"], **ci.issuer.job_claims)
    return manual.attempt("\n".join(job["script"]), ci.checkout, env)


@pytest.mark.parametrize(
    ("job", "claims", "others"),
    [
        (
            github_job,
            GITHUB,
            {"repository_id": "75", "ref": "refs/heads/v1", "event_name": "workflow_run"},
        ),
        (
            gitlab_job,
            GITLAB,
            {"project_id": "23", "ref_path": "refs/heads/v1", "pipeline_source": "trigger"},
        ),
    ],
    ids=["github", "gitlab"],
)
def test_only_a_protected_tag_signs(ci, job, claims, others):
    archive, signature = ci.checkout / "dist/app.tar.gz", ci.checkout / "dist/app.tar.gz.sig"
    for name, value in (others | {"ref_protected": "false"}).items():
        ci.issuer.job_claims = claims | {name: value}
        result = job(ci)
        assert (result.returncode, signature.exists()) == (2, False), name
        assert "no rule grants" in result.stderr
    ci.issuer.job_claims = claims
    result = job(ci)
    assert (result.returncode, result.stderr) == (0, "")
    assert oracle.verifies(ci.pem, archive.read_bytes(), signature.read_bytes())


def test_the_actions_inputs(ci):
    names = ["a b", "$(touch injected)", "-", "deep/er/x"]
    (ci.checkout / "out/deep/er").mkdir(parents=True)
    for name in names:
        (ci.checkout / "out" / name).write_text(name)
    program = ci.daemon.home / "pqsign"
    program.write_text(f'#!/bin/sh\necho packaged >&2\nexec {shutil.which("pqsign")} "$@"\n')
    program.chmod(0o755)
    with tarfile.open(ci.daemon.home / "package.tar.gz", "w:gz") as package:
        package.add(program, "pqsign-0/bin/pqsign")

    files = "  out/a b\r\n\r\nout/$(touch injected)\nout/**\n"
    result = github_job(ci, files=files, package=package.name)
    assert (result.returncode, result.stderr) == (0, "packaged\n")
    with open((ci.daemon.home / "output").read_text().removeprefix("report=").strip()) as report:
        assert [row["file"] for row in json.load(report)] == [f"./out/{name}" for name in names]
    assert not (ci.checkout / "injected").exists()
    for inputs, cause in [
        ({"files": "out/**\nnothing/*"}, "no match: nothing/*"),
        ({"files": "out/**\nout/deep"}, "no file matches out/deep"),
        ({"files": "out/**\nout/d*"}, "no file matches out/d"),
        ({"files": "out/**\nabsent"}, "absent: No such file"),
        ({"files": ""}, "FILE is required"),
        ({"address": ""}, "the input address is empty"),
        ({"audience": "other"}, "audience"),
    ]:
        result = github_job(ci, **inputs)
        assert (result.returncode != 0, cause in result.stderr) == (True, True), result.stderr


def test_a_token_is_fetched_only_for_a_given_audience(ci):
    daemon, issuer = ci.daemon, ci.issuer
    daemon.env["PQSIGN_ADDRESS"] = daemon.tls_address
    listing = "key", "list", "--audience", "pqsign"
    assert "id-token: write" in refused(daemon, *listing)
    daemon.env |= issuer.job_environment()
    assert "a client certificate or a token" in refused(daemon, "key", "list")
    assert issuer.audiences == []

    assert ok(daemon, *listing).startswith(b"release/app ")
    odd = "https://a.example/?b=c&audience=pqsign#é +"
    refused(daemon, "key", "list", "--audience", odd)
    usual = daemon.env
    daemon.env = usual | {"PQSIGN_TOKEN": issuer.token(**GITHUB)}
    ok(daemon, *listing)
    assert issuer.audiences == ["pqsign", odd]

    url = usual["ACTIONS_ID_TOKEN_REQUEST_URL"]
    for name, value, cause in [
        ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "wrong", "HTTP status 401"),
        ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "a\r\nb: c", "one word"),
        ("ACTIONS_ID_TOKEN_REQUEST_URL", url.replace("https", "http"), "protocol"),
        ("SSL_CERT_FILE", str(daemon.tls_dir / "ca.pem"), "certificate"),
    ]:
        daemon.env = usual | {name: value}
        assert cause in refused(daemon, *listing)
    assert len(issuer.audiences) == 2


def test_the_first_token_has_the_timeout(ci):
    ci.daemon.env |= ci.issuer.job_environment() | {"PQSIGN_ADDRESS": ci.daemon.tls_address}
    ci.issuer.answering.clear()
    said = refused(ci.daemon, "key", "list", "--audience", "pqsign", "--timeout", "0.5")
    assert "cannot get the job's token" in said
    assert sum(path.startswith(JOB_TOKEN) for path in ci.issuer.requests) <= 1


@pytest.mark.parametrize("hangs", [False, True])
def test_a_long_run_renews_its_token_or_keeps_the_old(ci, hangs):
    now = int(time.time())
    ci.issuer.job_claims = GITHUB | {"iat": now + 50, "exp": now + 52}  # A life of two seconds.
    env = ci.daemon.env | ci.issuer.job_environment() | {"PQSIGN_ADDRESS": ci.daemon.tls_address}
    command = ["pqsign", "sign", "--audience", "pqsign", "--key", "release/app", "-"]
    command += ["--timeout=4"] if hangs else []  # A renewal may take a quarter of it.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=env, **pipes) as process:
        process.stdin.write(bytes(1 << 20))  # More than a pipe holds, so it has the key.
        ci.issuer.job_claims = GITHUB | {"run_id": "renewed"}
        if hangs:
            ci.issuer.answering.clear()
        time.sleep(1.1)
        signature, _ = process.communicate()
    record = ci.daemon.cli("audit", "who", "-", ci.daemon.audit_dir, stdin=signature)
    assert (process.returncode, record.returncode) == (0, 0)
    assert (b"renewed" in record.stdout) != hangs


def test_the_guide(guarded):
    daemon, home = guarded.daemon, guarded.daemon.home
    set_up, check, make_key, sign, verify, audit = manual.blocks("ci.md")
    shutil.rmtree(daemon.tls_dir)
    (home / "deploy").symlink_to(ROOT / "deploy")
    assert manual.run(set_up + check, home, daemon.env).endswith("ALLOWED\n")
    trust(guarded, guarded.policy)
    daemon.start("--listen=127.0.0.1:0")
    manual.run(make_key, home, daemon.env)

    (home / "dist").mkdir()
    (home / "dist/app.tar.gz").write_text("app")
    guarded.issuer.job_claims = GITHUB
    job = {"PQSIGN_ADDRESS": daemon.tls_address, "PQSIGN_TLS_CA": str(daemon.tls_dir / "ca.pem")}
    manual.run(sign, home, daemon.env | job | guarded.issuer.job_environment())
    assert json.loads((home / "signatures.json").read_text())[0]["status"] == "signed"
    said = manual.run(verify, home, daemon.env)
    assert said == "dist/app.tar.gz: OK\nSignature Verified Successfully\n"
    assert "repo:acme/app:ref:refs/tags/v1" in manual.run(audit, home, daemon.env)
