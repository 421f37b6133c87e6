"""What the rules allow and deny, to each kind of caller."""

import base64
import os
import queue
import subprocess
import sys
from typing import Any

import pytest
from cryptography.x509 import DNSName
from cryptography.x509 import UniformResourceIdentifier as Uri

from api import METHODS, TIMEOUT_SECONDS, Api, path, request
from guarded import Guarded, outcome, rule
from harness import ORDINARY_UID, NewDaemon, fails, needs_root

OPERATIONS = {
    *("read", "sign", "sign-mu", "verify", "decapsulate", "create", "import"),
    *("rotate", "disable", "enable", "destroy", "cancel-destruction", "seal", "unseal", "backup"),
}

# What lets a caller make each call, apart from the daemon's own table. No rule gives ADMINISTER.
ADMINISTER: set[str] = set()
NEEDS = {
    "KeyGen": {"create"},
    "ImportKey": {"import"},
    "GetKey": OPERATIONS,
    "ListKeys": OPERATIONS,
    "Sign": {"sign"},
    "Verify": {"verify"},
    "BatchSign": {"sign", "sign-mu"},
    "BatchVerify": {"verify"},
    "SignChunked": {"sign"},
    "GetWrappingKey": {"import"},
    "ListKeyVersions": OPERATIONS,
    "ListAlgorithms": OPERATIONS,
    "RotateKey": {"rotate"},
    "DisableKey": {"disable"},
    "EnableKey": {"enable"},
    "DestroyKey": {"destroy"},
    "CancelDestruction": {"cancel-destruction"},
    "Encapsulate": {"verify"},
    "Decapsulate": {"decapsulate"},
    "GetSeal": OPERATIONS,
    "ChangeSeal": ADMINISTER,
    "SetRecoveryKey": ADMINISTER,
    "Restore": ADMINISTER,
    "Backup": {"backup"},
    "Unseal": {"unseal"},
    "Seal": {"seal"},
}
NEED_EVERY_KEY = {"Backup", "Unseal", "Seal"}
REFLECTION = [
    f"/grpc.reflection.{v}.ServerReflection/ServerReflectionInfo" for v in ("v1", "v1alpha")
]
LIST_SERVICES = b"\x3a\x00"


def naming(message: Any, key: str) -> dict[str, Any]:
    """The fields by which a message of this type names `key`, if it can."""
    fields = message.fields_by_name
    if "header" in fields:
        return {"header": naming(fields["header"].message_type, key)}
    return {name: key for name in ("key", "name") if name in fields}


def code(api: Api, method: str, key: str) -> str:
    message = request(method, **naming(METHODS[method].input_type, key))
    argument = iter([message]) if METHODS[method].client_streaming else message
    stub = api.stub(method)
    start = stub if METHODS[method].server_streaming else stub.future
    return str(start(argument, timeout=TIMEOUT_SECONDS).code().name)


def reflect(api: Api, method: str) -> list[bytes]:
    return list(api.channel.stream_stream(method)(iter([LIST_SERVICES]), timeout=TIMEOUT_SECONDS))


def test_every_call_is_refused_to_every_wrong_caller(guarded: Guarded) -> None:
    assert set(METHODS) == set(NEEDS)
    guarded.start(guarded.job_rule(*OPERATIONS), rule("insider", "*", *OPERATIONS)).await_keys()
    token = guarded.issuer.token
    callers = {
        "UNAUTHENTICATED": [
            guarded.stranger(),
            guarded.bearer(token(exp=1)),
            guarded.bearer(token(aud="other")),
            guarded.holder("insider").with_token("a.b.c"),
        ],
        "PERMISSION_DENIED": [
            guarded.holder("outsider"),
            guarded.holder("administrator"),
            guarded.bearer(token(repository_id="75")),
            guarded.bearer(token(repository_id="75", **{"common-name": "insider"})),
            guarded.member(),
        ],
    }
    for refusal, apis in callers.items():
        for api in apis:
            found = {method: code(api, method, "release/a") for method in METHODS}
            assert found == dict.fromkeys(METHODS, refusal)
            for method in REFLECTION:
                with fails(refusal):
                    reflect(api, method)
            health = api.channel.unary_unary("/grpc.health.v1.Health/Check")
            assert health(b"") == b"\x08\x01"  # SERVING

    # The daemon serves no API that the descriptors leave out.
    for method in REFLECTION:
        [services] = reflect(guarded.bearer(token()), method)
        assert services.count(b"pqsign.") == len({m.containing_service for m in METHODS.values()})


@pytest.mark.parametrize("keys", ["release/*", "*"])
def test_each_operation_opens_only_its_own_calls_and_keys(guarded: Guarded, keys: str) -> None:
    guarded.start(*(rule(operation, keys, operation) for operation in OPERATIONS))
    for operation in OPERATIONS:
        api = guarded.holder(operation)
        for method, needs in NEEDS.items():
            denied = code(api, method, "release/none") == "PERMISSION_DENIED"
            allowed = operation in needs and (keys == "*" or method not in NEED_EVERY_KEY)
            assert denied != allowed, (operation, method)
            if keys != "*" and naming(METHODS[method].input_type, ""):
                for key in ("root", "no-such-key", "release", ""):
                    assert code(api, method, key) == "PERMISSION_DENIED", (operation, method, key)


def test_an_upload_without_a_rule_is_refused_before_its_header(guarded: Guarded) -> None:
    silence: queue.SimpleQueue[None] = queue.SimpleQueue()
    upload = guarded.start(rule("a", "*", "verify")).holder("a").stub("SignChunked")
    call = upload.future(iter(silence.get, None), timeout=TIMEOUT_SECONDS)
    assert call.code().name == "PERMISSION_DENIED"
    silence.put(None)


def test_a_stranger_is_refused_before_its_request_is_parsed(guarded: Guarded) -> None:
    with fails("UNAUTHENTICATED", "neither a client certificate nor a token"):
        guarded.start().stranger().channel.unary_unary(path("Sign"))(b"\xff")


def test_certificates_are_known_by_their_names(guarded: Guarded) -> None:
    spiffe = "spiffe://example.org/ns/ci/sa/signer"
    guarded.start(
        rule("a", "release/*", "sign", certificate={"uri": "spiffe://example.org/ns/ci/*"}),
        rule("b", "release/*", "sign", certificate={"dns": "*.ci.example", "common-name": "b"}),
    )
    for holder, expected in [
        (guarded.holder("x", Uri(spiffe)), "OK"),
        (guarded.holder("b", DNSName("other.example"), DNSName("1.ci.example")), "OK"),
        (guarded.holder("x", DNSName("1.ci.example")), "PERMISSION_DENIED"),
        (guarded.holder("b\0x", DNSName("1.ci.example")), "PERMISSION_DENIED"),
        (guarded.holder(spiffe), "PERMISSION_DENIED"),
        (guarded.holder("x", Uri(spiffe.replace(".org", ".org.evil"))), "PERMISSION_DENIED"),
        (guarded.holder("x", Uri(spiffe), Uri("spiffe://other.org/x")), "UNAUTHENTICATED"),
    ]:
        assert outcome(holder) == expected
    with fails("PERMISSION_DENIED", r'grants sign on key "a\\n" to "certificate:x\\x1b\\n"'):
        guarded.holder("x\x1b\n").Sign(key="a\n", message=b"")


def test_each_item_of_a_batch_is_decided_alone(guarded: Guarded) -> None:
    guarded.start(rule("plain", "release/*", "sign"), rule("mu", "release/*", "sign-mu"))
    items: list[dict[str, Any]] = [
        {"key": "release/a", "message": b""},
        {"key": "root", "message": b""},
        {"key": "release/a", "version": 1, "mu": bytes(64)},
        {"key": "release/none", "message": b""},
    ]
    for name, codes in {"plain": [0, 7, 7, 5], "mu": [7, 7, 0, 7]}.items():
        api = guarded.holder(name)
        results = api.BatchSign(requests=items).results
        assert [result.error.code for result in results] == codes
        assert [bool(result.response.signature) for result in results] == [not c for c in codes]
        assert [api.begin("Sign", **item).code().value[0] for item in items] == codes


@pytest.mark.parametrize("page_size", [1, 3, 500])
def test_a_listing_shows_only_what_the_caller_may_read(guarded: Guarded, page_size: int) -> None:
    guarded.start(rule("reader", "*-mine", "read"), rule("nothing", "none", "read"))
    names = [f"{i:02}-mine" if i in {0, 1, 2, 9, 15} else f"{i:02}-secret" for i in range(20)]
    for name in names:
        guarded.daemon.api.KeyGen(name=name)
    api = guarded.holder("reader")
    seen, token = [], ""
    while True:
        page = api.ListKeys(page_size=page_size, page_token=token)
        assert len(page.keys) <= page_size
        seen += [key.name for key in page.keys]
        if not (token := page.next_page_token):
            break
        assert base64.urlsafe_b64decode(token + "==").decode().endswith(seen[-1])
    assert seen == [name for name in names if "mine" in name]
    assert guarded.holder("nothing").ListKeys(page_size=page_size).ByteSize() == 0


def test_a_rate_counts_items_and_survives_a_reload(guarded: Guarded) -> None:
    limited = rule("limited", "release/*", "sign", rate="4/day")
    api = guarded.start(limited).holder("limited")
    api.GetKey(name="release/a")
    assert outcome(api, "root") == "PERMISSION_DENIED"
    assert api.upload([{"header": {"key": "release/a"}}, *[{"chunk": b"a"}] * 9]).signature
    results = api.BatchSign(requests=[{"key": "release/a", "message": b""}] * 5).results
    assert [result.error.code for result in results] == [0, 0, 0, 8, 8]
    guarded.reload(rule("other", "*", "sign"), limited)
    with fails("RESOURCE_EXHAUSTED", '"limited" allows only 4 operations in 86400 s'):
        guarded.holder("limited").Sign(key="release/a", message=b"")
    assert outcome(guarded.holder("other")) == outcome(guarded.daemon.api) == "OK"


def test_the_group_socket_is_governed_by_the_rules(guarded: Guarded) -> None:
    guarded.start(rule("ca", "root", "sign", socket="ca"), guarded.job_rule("sign")).await_keys()
    member = guarded.member()
    assert (outcome(member, "root"), outcome(member)) == ("OK", "PERMISSION_DENIED")
    job = guarded.member().with_token(guarded.issuer.token())
    assert (outcome(job, "root"), outcome(job)) == ("PERMISSION_DENIED", "OK")
    assert outcome(guarded.holder("ca"), "root") == "PERMISSION_DENIED"


@needs_root
def test_only_the_group_can_open_its_socket(guarded: Guarded, new_daemon: NewDaemon) -> None:
    guarded.daemon.home.chmod(0o755)
    guarded.start(group=ORDINARY_UID)
    member = new_daemon(ordinary_user=True).as_user
    outsider = [flag.replace(f"regid={ORDINARY_UID}", "regid=54322") for flag in member]

    def error(user: list[str], socket: object) -> int:
        connect = f"import socket; print(socket.socket(socket.AF_UNIX).connect_ex('{socket}'))"
        return int(subprocess.check_output([*user, sys.executable, "-c", connect]))

    assert error(member, guarded.group_socket) == 0
    assert error(outsider, guarded.group_socket) == error(member, guarded.daemon.socket) == 13


def test_refusals_to_start(guarded: Guarded) -> None:
    refusal, listen = guarded.daemon.refusal, "--listen=127.0.0.1:0"
    assert "there is no policy at" in refusal(listen)
    guarded.policy.write_text("rules: []\nrule: []\n")
    assert 'policy.yaml, line 2: "rule" is not a field' in refusal(listen)
    assert "go together" in refusal("--group-socket", guarded.group_socket)
    assert "there is no group" in refusal("--group", "no-such-group")
    group = f"--group={os.getgid()}", "--group-identity=ca"
    assert "must not be --socket" in refusal("--group-socket", guarded.daemon.socket, *group)
