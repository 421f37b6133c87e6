"""Changes of rules, certificates and time reach open connections, and uploads in progress."""

import queue
import time
from typing import Any

from api import Api, request
from authority import Authority
from guarded import Guarded, outcome, rule
from harness import wait_until


def open_upload(guarded: Guarded, api: Api) -> tuple[queue.SimpleQueue[Any], Any]:
    """An upload whose header the daemon has taken. None in the queue ends it."""

    def turns() -> float:
        return guarded.daemon.metric("pqsign_compute_duration_seconds_count")

    before = turns()
    parts: queue.SimpleQueue[Any] = queue.SimpleQueue()
    parts.put(request("SignChunked", header={"key": "release/a"}))
    call = api.stub("SignChunked").future(iter(parts.get, None))
    wait_until(lambda: turns() > before or call.done(), "the header")
    assert not call.done()
    return parts, call


def test_rules_reload_and_a_bad_file_changes_nothing(guarded: Guarded) -> None:
    daemon = guarded.start(rule("a", "*", "sign")).daemon
    a, b = guarded.holder("a"), guarded.holder("b")
    for text, cause in [("rules:\n - nome: b\n", 'line 2: "nome"'), ("", "it is empty")]:
        with daemon.logs(cause):
            guarded.policy.write_text(text)
        assert (outcome(a), outcome(b)) == ("OK", "PERMISSION_DENIED")
    assert daemon.metric("pqsign_reload_failing", source="policy") == 1
    guarded.reload(rule("b", "*", "sign"))
    assert (outcome(a), outcome(b)) == ("PERMISSION_DENIED", "OK")
    assert daemon.metric("pqsign_reload_failing", source="policy") == 0


def test_certificates_reload_and_bad_ones_change_nothing(guarded: Guarded) -> None:
    daemon = guarded.start(rule("a", "*", "sign")).daemon
    old, new = guarded.authority, Authority()
    broken = b"-----BEGIN CERTIFICATE-----\nMAA=\n-----END CERTIFICATE-----\n"
    for name, text in [("ca.pem", broken), ("server-key.pem", new.issue("x")[0])]:
        good = (daemon.tls_dir / name).read_bytes()
        with daemon.logs("Keeping the old certificates"):
            (daemon.tls_dir / name).write_bytes(text)
        assert outcome(guarded.holder("a")) == "OK"
        assert daemon.metric("pqsign_reload_failing", source="certificates") == 1
        (daemon.tls_dir / name).write_bytes(good)

    new.equip_server(daemon.tls_dir)
    guarded.authority = new
    wait_until(lambda: outcome(guarded.holder("a")) == "OK", "the new certificates")
    old.pem = new.pem  # Trusts the new server, but holds the old authority's certificate.
    guarded.authority = old
    assert outcome(guarded.holder("a")) == "UNAVAILABLE"


def test_withdrawal_reaches_an_upload(guarded: Guarded) -> None:
    kept = rule("kept", "*", "sign")
    guarded.start(rule("gone", "*", "sign"), kept, guarded.job_rule("sign")).await_keys()
    uploads = {
        "PERMISSION_DENIED": open_upload(guarded, guarded.holder("gone")),
        "UNAUTHENTICATED": open_upload(guarded, guarded.bearer(guarded.issuer.token())),
        "OK": open_upload(guarded, guarded.holder("kept")),
    }
    midway, stopped = open_upload(guarded, guarded.holder("gone"))
    guarded.reload(kept)
    for code, (parts, call) in uploads.items():
        parts.put(None)
        assert call.code().name == code
    midway.put(request("SignChunked", chunk=b"more"))
    assert stopped.code().name == "PERMISSION_DENIED"
    midway.put(None)


def test_expiry_reaches_an_upload(guarded: Guarded) -> None:
    guarded.start(rule("a", "*", "sign"), guarded.job_rule("sign")).await_keys()
    job = guarded.bearer(guarded.issuer.token(exp=int(time.time()) + 7))
    callers = [job, guarded.holder("a", seconds=7)]
    uploads = [open_upload(guarded, api) for api in callers]
    for api, (parts, call) in zip(callers, uploads, strict=True):
        while (code := outcome(api)) == "OK":
            time.sleep(0.1)
        parts.put(None)
        assert code == call.code().name == "UNAUTHENTICATED"
        assert "expired" in call.details()
