"""What the audit log says about calls."""

import base64
import hashlib
import json
import random
import signal

import grpc
import pytest

import oracle
import stored_format
from audit_log import challenge, items, logged_challenges, pin, rechain, records, segments, verify
from guarded import Guarded, outcome
from harness import Daemon, NewDaemon, all_keys, fails, wait_until
from wrapping import import_key


def mu_of(public_key: bytes, message: bytes) -> bytes:
    return hashlib.shake_256(hashlib.shake_256(public_key).digest(64) + b"\0\0" + message).digest(
        64
    )


def test_every_door_records_mu_and_challenge_before_it_answers(daemon: Daemon) -> None:
    api = daemon.api
    mu = mu_of(api.KeyGen(name="a").key.public_key, b"m")
    doors = [
        ("Sign", lambda: api.Sign(key="a", message=b"m")),
        ("Sign", lambda: api.Sign(key="a", version=1, mu=mu)),
        ("SignChunked", lambda: api.upload([{"header": {"key": "a"}}, {"chunk": b"m"}])),
        (
            "BatchSign",
            lambda: api.BatchSign(requests=[{"key": "a", "message": b"m"}]).results[0].response,
        ),
    ]
    for method, sign in doors:
        expected = {"key": "a", "version": 1, "mu": mu.hex(), "outcome": "OK"}
        expected["challenge"] = challenge(sign().signature)
        record = records(daemon, method)[-1]
        assert (record["who"], record["items"]) == ("administrator", [expected])


def test_a_change_is_recorded_before_and_after(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a", allow_deterministic=True)
    with fails("ALREADY_EXISTS"):
        daemon.api.KeyGen(name="a")
    found = items(daemon, "KeyGen")
    assert [item["outcome"] for item in found] == ["BEGUN", "OK", "BEGUN", "ALREADY_EXISTS"]
    made = {"key": "a", "version": 1, "algorithm": "ML-DSA-65", "allow_deterministic": True}
    assert made.items() <= found[1].items()


def test_each_step_of_a_keys_life_names_its_versions(new_daemon: NewDaemon) -> None:
    daemon = new_daemon().start("--destroy-delay-seconds", "0")
    api = daemon.api
    import_key(api, name="a", algorithm="ML-KEM-768", seed=bytes(64))
    api.RotateKey(name="a")
    api.Decapsulate(key="a", version=1, ciphertext=bytes(1088))
    api.DisableKey(name="a")
    api.CancelDestruction(name="a", version=1)
    api.EnableKey(name="a", version=2)
    api.DestroyKey(name="a", version=1)
    wait_until(lambda: len(records(daemon, "destruction")) == 2, "the destruction")
    assert [
        (record["event"], item["key"], item["version"], item.get("state"))
        for record in records(daemon)
        for item in record.get("items", [])
        if item["outcome"] == "OK"
    ] == [
        ("ImportKey", "a", 1, "STATE_ENABLED"),
        ("RotateKey", "a", 2, "STATE_ENABLED"),
        ("Decapsulate", "a", 1, None),
        ("DisableKey", "a", 2, "STATE_DISABLED"),
        ("DisableKey", "a", 1, "STATE_DISABLED"),
        ("CancelDestruction", "a", 1, "STATE_DISABLED"),
        ("EnableKey", "a", 2, "STATE_ENABLED"),
        ("DestroyKey", "a", 1, "STATE_SCHEDULED_FOR_DESTRUCTION"),
        ("destruction", "a", 1, None),
    ]
    assert items(daemon, "destruction")[0] == {"key": "a", "version": 1, "outcome": "BEGUN"}
    due = api.GetKey(name="a", version=1).key.destroy_time
    assert items(daemon, "DestroyKey")[1]["destroy_time"] == due


def test_no_single_signature_is_recorded_after_its_key_is_disabled(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    calls = [daemon.api.begin("Sign", key="a", message=b"") for _ in range(600)]
    calls[0].result()
    daemon.connect().DisableKey(name="a")
    signed = sum(call.code() == grpc.StatusCode.OK for call in calls)
    done = [i for i in items(daemon, "Sign", "DisableKey") if i["outcome"] == "OK"]
    assert ["challenge" in item for item in done] == [True] * signed + [False]


def test_callers_and_denials_are_recorded(guarded: Guarded) -> None:
    daemon = guarded.start(guarded.job_rule("sign")).await_keys().daemon
    job = guarded.bearer(guarded.issuer.token(run_id="81", email="private"))
    assert (outcome(job), outcome(job, "root")) == ("OK", "PERMISSION_DENIED")
    signed, denied = records(daemon, "Sign")
    assert signed["who"] == denied["who"] == "token:" + guarded.issuer.claims()["sub"]
    assert {"iss": guarded.issuer.url, "run_id": "81"}.items() <= signed["claims"].items()
    assert "email" not in signed["claims"]
    assert (denied["denied"], denied["items"][0]["key"]) == (True, "root")

    stranger = guarded.stranger()
    assert {outcome(stranger) for _ in range(50)} == {"UNAUTHENTICATED"}
    daemon.stop()
    assert sum(c["calls"] for r in records(daemon, "denials") for c in r["counts"]) == 50
    assert len(records(daemon, "Sign")) == 2


def test_a_key_that_refuses_is_recorded(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    requests = [{"key": "b"}, {"key": "a"}, {"key": "a", "deterministic": True}]
    daemon.api.BatchSign(requests=[request | {"message": b""} for request in requests])
    assert [(item["key"], item["outcome"]) for item in items(daemon, "BatchSign")] == [
        ("b", "NOT_FOUND"),
        ("a", "OK"),
        ("a", "FAILED_PRECONDITION"),
    ]


def test_no_message_or_secret_is_logged(daemon: Daemon) -> None:
    message, context = random.Random(1).randbytes(48), b"a private context"
    daemon.api.KeyGen(name="a")
    signature = daemon.api.Sign(key="a", message=message, context=context).signature
    daemon.api.upload([{"header": {"key": "a", "context": context}}, {"chunk": message}])
    daemon.stop()
    log = segments(daemon)[0].read_bytes()
    assert challenge(signature).encode() in log
    secrets = [stored_format.secret(daemon, "a"), stored_format.root_key(daemon)]
    for secret in (message, context, *secrets):
        for form in (secret, secret.hex().encode(), base64.b64encode(secret)[:20]):
            assert form not in log


def test_a_callers_text_stays_text(daemon: Daemon) -> None:
    rng = random.Random(2)
    pieces = [
        '"',
        "\\",
        "\n",
        "\r",
        "\0",
        "\x1b[2J",
        "\x7f",
        "é",
        "\u2028",
        "😀",
        '","hash":"',
        "}",
    ]
    names = ["".join(rng.choices(pieces, k=rng.randint(1, 12))) + "!" for _ in range(40)]
    for name in [*names, "x" + "é" * 5000]:
        with fails("INVALID_ARGUMENT"):
            daemon.api.KeyGen(name=name)
    logged = [item["key"] for item in items(daemon, "KeyGen") if item["outcome"] == "BEGUN"]
    assert logged == [*names, "x" + "é" * 63 + "\ufffd..."]
    assert set(segments(daemon)[0].read_bytes()) <= {*range(0x20, 0x7F), ord("\n")}
    verify(daemon)


def test_the_chain_and_its_checkpoints_are_as_documented(daemon: Daemon) -> None:
    daemon.api.KeyGen(name="a")
    daemon.stop()
    pem = pin(daemon)[1].read_text()
    lines = segments(daemon)[0].read_bytes().splitlines(keepends=True)
    assert rechain(lines) == lines
    assert [record["seq"] for record in records(daemon)] == list(range(1, len(lines) + 1))

    stop, checkpoint = records(daemon)[-2:]
    assert (stop["event"], checkpoint["event"]) == ("stop", "checkpoint")
    message = stop["hash"].encode() + lines[-1].partition(b',"signature"')[0]
    signature = base64.b64decode(checkpoint["signature"])
    assert oracle.verifies(pem, message, signature, b"pqsign audit log")


def test_no_call_reaches_the_checkpoint_key(daemon: Daemon) -> None:
    assert list(all_keys(daemon.api)) == []
    for name in ("audit", "audit.key"):
        with fails("NOT_FOUND"):
            daemon.api.Sign(key=name, message=b"")


def test_after_sigkill_every_received_signature_is_in_the_log(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    rng = random.Random(3)
    received = []
    for crash in range(5):
        api = daemon.start("--audit-segment-mib", "1").api
        if crash == 0:
            api.KeyGen(name="a")
            pinned = pin(daemon)
        request = {"key": "a", "message": b"m"}
        calls = [
            api.begin("Sign", **request)
            if i % 8
            else api.begin("BatchSign", requests=[request] * 64)
            for i in range(600)
        ]
        calls[rng.randrange(200, 400)].result()
        daemon.stop(signal.SIGKILL)
        for reply in (call.result() for call in calls if call.code() == grpc.StatusCode.OK):
            responses = (
                [r.response for r in reply.results] if hasattr(reply, "results") else [reply]
            )
            received += [challenge(response.signature) for response in responses]
        verify(daemon, daemon.audit_dir, *pinned)
    assert len(received) > 1000
    assert set(received) <= logged_challenges(daemon)


@pytest.mark.parametrize("deterministic", [False, True])
def test_who_made_this_signature(daemon: Daemon, deterministic: bool) -> None:
    daemon.api.KeyGen(name="a", allow_deterministic=True)
    requests = [{"key": "a", "message": bytes(i), "deterministic": deterministic} for i in range(3)]
    signature = daemon.api.BatchSign(requests=requests).results[1].response.signature
    daemon.api.Sign(**requests[1])
    daemon.api.KeyGen(name=challenge(signature))  # The same text, but no signature.
    daemon.stop()

    def who(content: bytes):
        return daemon.cli("audit", "who", "-", daemon.audit_dir, *pin(daemon), stdin=content)

    found = json.loads(b"[%s]" % who(signature).stdout.replace(b"}\n{", b"},{"))
    assert [record["event"] for record in found] == ["BatchSign", "Sign"][: 1 + deterministic]
    assert (found[0]["who"], found[0]["checkpoint"]) == ("administrator", "signed")
    assert [item["challenge"] for item in found[0]["items"]] == [challenge(signature)]

    other = who(signature[::-1])
    assert (other.returncode, b"is not in records 1 to" in other.stderr) == (1, True)
    text = who(base64.b64encode(signature))
    assert (text.returncode, b"not a raw signature" in text.stderr) == (2, True)
