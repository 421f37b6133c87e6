"""Ports for servers that cannot choose their own, or that must get the same one again."""

from __future__ import annotations

import contextlib
import socket
from collections.abc import Iterator


@contextlib.contextmanager
def reserved() -> Iterator[int]:
    """Meanwhile, Linux hands this port to no one who does not ask for it by number.

    It refuses connections, and a server that sets SO_REUSEADDR can listen there.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
