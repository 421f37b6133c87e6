"""Every way to have a message signed, in two steps, so that a test can act between them.

A door begins to sign MESSAGE with version 1 of the key "leaf", and returns a function that
finishes. That gives the signature, or raises RefusedError.
"""

import contextlib
import queue
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from api import TIMEOUT_SECONDS, request
from cryptoki import Cryptoki, ml_dsa
from harness import Daemon
from test_signing import mu

# More than a pipe holds, and than the PKCS #11 module sends whole.
MESSAGE = b"unix\nwindows\r\nmac\r" * 15_000
KEY = {"key": "leaf", "version": 1}

Finish = Callable[[], bytes]


class RefusedError(Exception):
    pass


def _answer(call: Any) -> Any:
    if call.exception():
        raise RefusedError(call.details())
    return call.result()


class Doors(contextlib.ExitStack):
    def __init__(self, daemon: Daemon, module: Cryptoki, context: bytes) -> None:
        super().__init__()
        self.daemon, self.api, self.module, self.context = daemon, daemon.api, module, context
        self._item = KEY | {"message": MESSAGE, "context": context}
        self._sign = ["sign", "--key=leaf", "--key-version=1", "--context", context.decode()]

    def unary(self) -> Finish:
        return lambda: _answer(self.api.begin("Sign", **self._item)).signature

    def unary_mu(self) -> Finish:
        framed = bytes([0, len(self.context)]) + self.context + MESSAGE
        hashed = mu(self.api.GetKey(name="leaf", version=1).key.public_key, framed)
        return lambda: _answer(self.api.begin("Sign", mu=hashed, **KEY)).signature

    def batch(self) -> Finish:
        """Among items that differ from it in one field."""
        others = [self._item | change for change in ({"version": 0}, {"context": b"other"})]

        def finish() -> bytes:
            items = [others[0], self._item, others[1]]
            result = _answer(self.api.begin("BatchSign", requests=items)).results[1]
            if result.HasField("error"):
                raise RefusedError(result.error.message)
            return result.response.signature

        return finish

    def upload(self) -> Finish:
        parts: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.callback(parts.put, None)
        call = self.api.stub("SignChunked").future(iter(parts.get, None), timeout=TIMEOUT_SECONDS)
        parts.put(request("SignChunked", header=KEY | {"context": self.context}))
        parts.put(request("SignChunked", chunk=MESSAGE))

        def finish() -> bytes:
            parts.put(None)
            return _answer(call).response.signature

        return finish

    def cli_pipe(self) -> Finish:
        return self._piped(*self._sign, "-")

    def cli_files(self) -> Finish:
        files = [self.daemon.home / name for name in ("one", "two")]
        for file in files:
            file.write_bytes(MESSAGE)

        def finish() -> bytes:
            result = self.daemon.cli(*self._sign, *files)
            if result.returncode != 0:
                assert not list(self.daemon.home.glob("*.sig"))
                raise RefusedError(result.stderr.decode())
            return Path(f"{files[1]}.sig").read_bytes()

        return finish

    def pkcs11_whole(self) -> Finish:
        session = self._pkcs11_session()
        return lambda: self._pkcs11_signature(session, MESSAGE)

    def pkcs11_parts(self) -> Finish:
        session = self._pkcs11_session()
        assert self.module.SignUpdate(session, MESSAGE, len(MESSAGE)) == "CKR_OK"
        return lambda: self._pkcs11_signature(session)

    def cms(self) -> Finish:
        return self._piped("cms", "sign", "--key=leaf", "--cert=chain.pem", "-")

    def jws(self) -> Finish:
        return self._piped("jws", "sign", "--key=leaf", "--key-version=1", "-")

    def _piped(self, *arguments: str) -> Finish:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.enter_context(
            subprocess.Popen(
                ["pqsign", *arguments], env=self.daemon.env, cwd=self.daemon.home, **pipes
            )
        )
        process.stdin.write(MESSAGE)  # Returns once the command is reading.

        def finish() -> bytes:
            output, errors = process.communicate(timeout=TIMEOUT_SECONDS)
            if process.returncode != 0:
                assert not output
                raise RefusedError(errors.decode())
            return output

        return finish

    def _pkcs11_session(self) -> int:
        session = self.module.open()
        key = self.module.find(session, b"leaf")
        assert self.module.SignInit(session, ml_dsa(0, self.context), key) == "CKR_OK"
        return session

    def _pkcs11_signature(self, session: int, message: bytes | None = None) -> bytes:
        result = self.module.finish(session, message)
        if isinstance(result, str):
            raise RefusedError(result)
        return result


# These see the context, so a key that is bound to one signs through them.
SHOW_THE_CONTEXT = [
    Doors.unary,
    Doors.batch,
    Doors.upload,
    Doors.cli_pipe,
    Doors.cli_files,
    Doors.pkcs11_whole,
    Doors.pkcs11_parts,
]
TAKE_A_CONTEXT = [*SHOW_THE_CONTEXT, Doors.unary_mu]
ALL = [*TAKE_A_CONTEXT, Doors.cms, Doors.jws]
