"""Under a cap on its memory, the daemon refuses a call past each limit, for little CPU time."""

import contextlib
import resource
import socket
from collections.abc import Callable, Iterator
from typing import Any

import grpc
import pytest

from api import METHODS, Api, path, request
from audit_log import segments
from guarded import Guarded
from harness import MIB, Daemon, fails
from usage import Cost

ITEM = {"key": "a", "message": b""}


@pytest.fixture
def capped(guarded: Guarded) -> Iterator[Daemon]:
    """An allocation past the cap would end it. It must still sign afterwards."""
    daemon = guarded.daemon
    daemon.launcher = ["prlimit", "--stack=1048576", *daemon.launcher]  # Stacks count too.
    guarded.start(guarded.job_rule("sign")).await_keys()
    daemon.api.KeyGen(name="a")
    cap = daemon.memory_use("VmData") + 160 * MIB
    resource.prlimit(daemon.pid, resource.RLIMIT_DATA, (cap, cap))
    yield daemon
    assert daemon.api.Sign(**ITEM).signature


def raw(api: Api, method: str, wire: bytes, **options: Any) -> None:
    api.channel.unary_unary(path(method))(wire, **options)


def test_requests(capped: Daemon, guarded: Guarded) -> None:
    api, long = capped.api, bytes(16 * MIB + 1)
    cases: list[tuple[Callable[[], object], str, str]] = [
        (lambda: api.Sign(key="a", message=long), "INVALID_ARGUMENT", "16 MiB"),
        (lambda: api.Verify(key="a", message=long), "INVALID_ARGUMENT", "16 MiB"),
        (lambda: api.upload([{"header": {"key": "a"}}, {"chunk": long}]), "INVALID_ARGUMENT", "16"),
        (lambda: api.Sign(key="a", message=bytes(17 * MIB)), "RESOURCE_EXHAUSTED", "larger than"),
        (lambda: api.Sign(context=bytes(256), **ITEM), "INVALID_ARGUMENT", "255"),
        (lambda: api.KeyGen(name="a" * 129), "INVALID_ARGUMENT", "128"),
        (lambda: api.BatchSign(requests=[ITEM] * 513), "INVALID_ARGUMENT", "512"),
        (lambda: raw(api, "BatchSign", b"\x0a\x00" * 8 * MIB), "INVALID_ARGUMENT", "512"),
        (lambda: raw(api, "BatchVerify", b"\x0a\x00" * 8 * MIB), "INVALID_ARGUMENT", "512"),
        (lambda: raw(api, "Sign", b"\x7a\x00" * 8 * MIB), "INVALID_ARGUMENT", "64 fields"),
        (lambda: guarded.bearer("a" * 6145).Sign(**ITEM), "UNAUTHENTICATED", "limit"),
    ]
    for call, code, cause in cases:
        with Cost(capped) as cost, fails(code, cause):
            call()
        assert cost.cpu_seconds < 1, cause


@pytest.mark.long
def test_a_request_larger_than_the_cap(capped: Daemon, guarded: Guarded) -> None:
    huge = request("Sign", key="a", message=bytes(200 * MIB)).SerializeToString()
    with Cost(capped) as cost:
        for api in (capped.api, guarded.stranger()):
            with fails("RESOURCE_EXHAUSTED", "larger than"):
                raw(api, "Sign", huge)
        with fails("UNIMPLEMENTED", "gzip"):
            raw(capped.api, "Sign", huge, compression=grpc.Compression.Gzip)
    assert cost.cpu_seconds < 1
    assert cost.memory < 32 * MIB


def each_text_field(message: Any, text: str) -> Iterator[dict[str, Any]]:
    """The fields of `message`, with `text` in each string or bytes in turn."""
    for field in message.fields:
        if field.message_type is not None:
            for inner in each_text_field(field.message_type, text):
                yield {
                    field.name: [usual(field.message_type) | inner] if field.is_repeated else inner
                }
        elif field.type in (field.TYPE_STRING, field.TYPE_BYTES):
            yield {field.name: text if field.type == field.TYPE_STRING else text.encode()}


def usual(message: Any) -> dict[str, Any]:
    """Enough for a request to get past its first checks."""
    return {k: v for k, v in (ITEM | {"name": "a"}).items() if k in message.fields_by_name}


@pytest.mark.parametrize("size", [MIB, pytest.param(16 * MIB, marks=pytest.mark.long)])
def test_no_long_field_is_echoed_or_logged(capped: Daemon, size: int) -> None:
    for name, method in METHODS.items():
        for fields in each_text_field(method.input_type, "\1" * size):
            message = request(name, **usual(method.input_type) | fields)
            logged = segments(capped)[-1].stat().st_size + len(capped.log)
            with Cost(capped) as cost:
                sent = iter([message]) if method.client_streaming else message
                call = capped.api.stub(name).future(sent)
                answer = len(call.details()) if call.exception() else call.result().ByteSize()
            case = name, list(fields), call.details()[:200]
            assert call.code().name not in ("RESOURCE_EXHAUSTED", "INTERNAL", "UNAVAILABLE"), case
            assert answer < 6000, case
            assert segments(capped)[-1].stat().st_size + len(capped.log) < logged + 20_000, case
            assert cost.cpu_seconds < 1, case


def test_connections(capped: Daemon) -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    greeted = 0
    with Cost(capped) as cost, contextlib.ExitStack() as stack:
        for _ in range(2000):
            connection = stack.enter_context(socket.socket(socket.AF_UNIX))
            connection.connect(str(capped.socket))
            greeted += bool(connection.recv(1))
    print(f"{greeted} connections: {cost.cpu_seconds:.3f} s, {cost.memory / MIB:.0f} MiB")
    assert greeted < 2000
    assert cost.cpu_seconds < 5


@pytest.mark.long
def test_versions_and_pages(capped: Daemon) -> None:
    for _ in range(499):
        capped.api.RotateKey(name="a")
    for call in [capped.api.begin("KeyGen", name=f"k{i}") for i in range(600)]:
        call.result()
    with Cost(capped) as cost:
        with fails("FAILED_PRECONDITION", "500 versions"):
            capped.api.RotateKey(name="a")
        assert len(capped.api.ListKeys(page_size=2**31 - 1).keys) == 500
    assert cost.cpu_seconds < 1
