"""OIDC tokens, and the keys of their issuer."""

import hmac
import time

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from guarded import Guarded, outcome
from harness import fails, wait_until
from issuer import DISCOVERY, TokenKey, base64url, signing_input


def test_a_repository_id_admits_both_of_githubs_subjects(guarded: Guarded) -> None:
    guarded.start(guarded.job_rule("sign")).await_keys()
    for sub in ("repo:acme/app:ref:refs/tags/v1", "repo:acme@12/app@74:ref:refs/tags/v1"):
        for key in guarded.issuer.keys:
            assert outcome(guarded.bearer(key.sign(guarded.issuer.claims(sub=sub)))) == "OK"
        # A repository that took over the name, and a branch of the right one.
        for change in ({"repository_id": "75"}, {"repository_id": None}, {"ref": "refs/heads/v1"}):
            api = guarded.bearer(guarded.issuer.token(sub=sub, **change))
            assert outcome(api) == "PERMISSION_DENIED"


def test_times_may_be_fractions_a_little_ahead_or_absent(guarded: Guarded) -> None:
    guarded.start(guarded.job_rule("sign")).await_keys()
    now = int(time.time()) + 0.5
    for times in ({"iat": now, "nbf": now + 30, "exp": now + 300}, {"iat": None, "nbf": None}):
        assert outcome(guarded.bearer(guarded.issuer.token(**times))) == "OK"
    for times in ({"exp": now - 3}, {"iat": now + 300}):
        assert outcome(guarded.bearer(guarded.issuer.token(**times))) == "UNAUTHENTICATED"


def test_bad_tokens_are_refused(guarded: Guarded) -> None:
    issuer = guarded.issuer
    rsa, ec = issuer.keys
    weak, forger = TokenKey("weak", rsa_bits=1024), TokenKey("rsa", rsa_bits=2048)
    issuer.keys.append(weak)
    guarded.start(guarded.job_rule("sign")).await_keys()
    claims, good = issuer.claims(), issuer.token()
    assert outcome(guarded.bearer(good)) == "OK"
    # Unless the daemon's keys are fresh, it first looks for newer ones.
    api = guarded.bearer(weak.sign(claims))
    wait_until(lambda: outcome(api) == "UNAUTHENTICATED", "a weak key's refusal")

    unsigned = signing_input({"alg": "none", "kid": "rsa"}, claims)
    confused = signing_input({"alg": "HS256", "kid": "rsa"}, claims)
    public = rsa.key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    edited = signing_input({"alg": "RS256", "kid": "rsa"}, issuer.claims(run_id="10"))
    elsewhere = f"{issuer.url}/forged"
    for token, cause in [
        (issuer.token(exp=int(time.time()) - 1), "expired"),
        (issuer.token(nbf=int(time.time()) + 3600), "not valid yet"),
        (issuer.token(exp=None), "no exp claim"),
        (issuer.token(aud="other"), "audience"),
        (issuer.token(aud=["pqsign2", "*"]), "audience"),
        (issuer.token(aud=None), "no aud claim"),
        (issuer.token(iss=elsewhere), "issuer"),
        (f"{unsigned}.", "not signed"),
        (f"{unsigned}.AAAA", "algorithm"),
        (f"{confused}.{base64url(hmac.digest(public, confused.encode(), 'sha256'))}", "algorithm"),
        (ec.sign(claims, kid="rsa"), "algorithm"),
        (rsa.sign(claims, alg="RS512"), "algorithm"),
        (forger.sign(claims), "does not verify"),
        (forger.sign(claims, jku=elsewhere, x5u=elsewhere, jwk=forger.jwk()), "does not verify"),
        (f"{edited}.{good.split('.')[2]}", "does not verify"),
        (f"{ec.sign(claims).rsplit('.', 1)[0]}.{base64url(bytes(64))}", "does not verify"),
        (rsa.sign(claims, crit=["x"]), "extension"),
        (issuer.token(padding="x" * 4400), "the limit is 6144"),
    ]:
        with fails("UNAUTHENTICATED", cause):
            guarded.bearer(token).Sign(key="release/a", message=b"")
    with fails("UNAUTHENTICATED", "one authorization header"):
        guarded.bearer(good).with_token(good).ListKeys()
    assert set(issuer.requests) == {DISCOVERY, "/jwks"}
    assert good.split(".")[2] not in guarded.daemon.log


def test_kubernetes_tokens_with_keys_from_a_file(guarded: Guarded) -> None:
    issuer, keys = guarded.issuer, guarded.daemon.tls_dir / "jwks.json"
    keys.write_text(f"\ufeff{issuer.key_set()}\r\n")
    guarded.source = {"keys-file": "jwks.json"}
    guarded.start(guarded.job_rule("sign", **{"kubernetes.io/namespace": "ci"}))

    def pod(namespace: str) -> str:
        return issuer.token(aud=["api", "pqsign"], **{"kubernetes.io": {"namespace": namespace}})

    old = guarded.bearer(pod("ci"))
    assert (outcome(old), outcome(guarded.bearer(pod("cj")))) == ("OK", "PERMISSION_DENIED")
    issuer.keys = [TokenKey("next")]
    keys.write_text(issuer.key_set())
    wait_until(lambda: outcome(old) == "UNAUTHENTICATED", "the old key to go")
    assert outcome(guarded.bearer(pod("ci"))) == "OK"
    assert not issuer.requests


def test_keys_follow_rotation_and_survive_an_outage(guarded: Guarded) -> None:
    issuer, daemon = guarded.issuer, guarded.daemon
    guarded.start(guarded.job_rule("sign")).await_keys()
    old, old_key = guarded.bearer(issuer.token()), issuer.keys[0]
    assert outcome(old) == "OK"

    issuer.answering.clear()
    issuer.status, issuer.keys = 503, [TokenKey("next")]
    new = guarded.bearer(issuer.token())
    asked = len(issuer.requests)
    wait_until(lambda: outcome(new) == "UNAVAILABLE", "the daemon to miss the new key")
    wait_until(lambda: len(issuer.requests) > asked, "a fetch")
    # That fetch hangs. It holds up no call, and more calls make no more fetches.
    for run in range(20):
        assert outcome(new) == "UNAVAILABLE"
        assert outcome(guarded.bearer(old_key.sign(issuer.claims(run_id=run)))) == "OK"
    assert len(issuer.requests) == asked + 1
    with daemon.logs("HTTP status 503"):
        issuer.answering.set()
    assert daemon.metric("pqsign_reload_failing", source="issuer") == 1
    guarded.reload(guarded.job_rule("sign", "verify"))
    assert outcome(old) == "OK"

    # The CLI waits for the daemon to catch up.
    issuer.status = 200
    daemon.env["PQSIGN_TOKEN"] = issuer.token()
    listed = daemon.cli("key", "list", "--address", daemon.tls_address)
    assert listed.stdout.startswith(b"release/a "), listed.stderr
    wait_until(lambda: outcome(old) != "OK", "the old key to go")
    assert outcome(new) == "OK"
    assert daemon.metric("pqsign_reload_failing", source="issuer") == 0


@pytest.mark.parametrize("cause", ["another issuer's", "no https:// URL", "certificate"])
def test_keys_come_only_from_the_issuer(guarded: Guarded, cause: str) -> None:
    issuer = guarded.issuer
    if cause == "certificate":
        guarded.source = {"ca-file": "ca.pem"}
    elif cause == "another issuer's":
        issuer.discovery = {"issuer": f"{issuer.url}/other"}
    else:
        issuer.discovery = {"jwks_uri": issuer.url.replace("https", "http")}
    guarded.start(guarded.job_rule("sign"))
    wait_until(lambda: cause in guarded.daemon.log, "the fetch to fail")
    with fails("UNAVAILABLE", "cannot fetch"):
        guarded.bearer(issuer.token()).ListKeys()
    assert "/jwks" not in issuer.requests
