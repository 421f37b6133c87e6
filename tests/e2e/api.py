"""A Python client for the daemon, built from the .proto files when the tests start."""

import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

PROTO_ROOT = Path(__file__).resolve().parents[2] / "proto"
TIMEOUT_SECONDS = 60


def _compile_protos() -> list[Any]:
    sources = sorted(PROTO_ROOT.glob("pqsign/v1/*.proto"))
    command = ["protoc", f"-I{PROTO_ROOT}", "--descriptor_set_out=/dev/stdout", *map(str, sources)]
    pool = descriptor_pool.DescriptorPool()
    files = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output(command)).file
    return [pool.AddSerializedFile(file.SerializeToString()) for file in files]


METHODS = {
    method.name: method
    for file in _compile_protos()
    for service in file.services_by_name.values()
    for method in service.methods
}


def request(method: str, **fields: Any) -> Any:
    """The request message of `method`. Nested messages may be given as dicts."""
    return message_factory.GetMessageClass(METHODS[method].input_type)(**fields)


def path(method: str) -> str:
    return f"/{METHODS[method].containing_service.full_name}/{method}"


class _Bearer(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamUnaryClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    def __init__(self, token: str) -> None:
        self._header = ("authorization", f"Bearer {token}")

    def intercept_unary_unary(self, proceed: Any, call: Any, message: Any) -> Any:
        return proceed(call._replace(metadata=[*(call.metadata or ()), self._header]), message)

    intercept_unary_stream = intercept_stream_unary = intercept_stream_stream = (
        intercept_unary_unary
    )


class Api:
    """Each unary RPC is a method that takes its request's fields: `api.KeyGen(name="a")`."""

    def __init__(self, target: str, credentials: Any = None, **settings: int) -> None:
        # Without a pool of its own, a channel would share another's connection.
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        options += settings.items()
        if credentials is None:
            self.channel = grpc.insecure_channel(target, options)
        else:
            self.channel = grpc.secure_channel(target, credentials, options)

    def with_token(self, token: str) -> Self:
        """From now on, every call carries `token`."""
        self.channel = grpc.intercept_channel(self.channel, _Bearer(token))
        return self

    def stub(self, name: str) -> Any:
        """The gRPC callable of a method, for futures, deadlines and streams."""
        method = METHODS[name]
        kind = self.channel.stream_unary if method.client_streaming else self.channel.unary_unary
        if method.server_streaming:
            kind = self.channel.unary_stream
        return kind(
            path(name),
            request_serializer=lambda message: message.SerializeToString(),
            response_deserializer=message_factory.GetMessageClass(method.output_type).FromString,
        )

    def begin(self, method: str, **fields: Any) -> Any:
        """Starts a unary call, and returns its future."""
        return self.stub(method).future(request(method, **fields), timeout=TIMEOUT_SECONDS)

    def upload(self, parts: Iterable[dict[str, Any]]) -> Any:
        """Streams `parts` to SignChunked, and returns its SignResponse."""
        messages = (request("SignChunked", **part) for part in parts)
        return self.stub("SignChunked")(messages, timeout=TIMEOUT_SECONDS).response

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method not in METHODS:
            raise AttributeError(method)
        stub = self.stub(method)
        return lambda **fields: stub(request(method, **fields), timeout=TIMEOUT_SECONDS)
