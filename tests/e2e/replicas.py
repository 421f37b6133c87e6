"""Two daemons on one PostgreSQL."""

import grpc

from harness import Daemon, NewDaemon
from tools.postgres import Postgres

ITEM = {"key": "a", "message": b"m"}
Pair = tuple[Daemon, Daemon]


def start_two(new_daemon: NewDaemon, postgres: Postgres, *flags: str) -> Pair:
    """Both have the key "a" in their caches."""
    one = new_daemon(postgres=postgres).start(*flags)
    two = new_daemon().join(one).start(*flags)
    one.api.KeyGen(name="a", algorithm="ML-DSA-44")
    assert signs(one)
    assert signs(two)
    return one, two


def signs(daemon: Daemon) -> bool:
    return daemon.api.begin("Sign", **ITEM).code() == grpc.StatusCode.OK
