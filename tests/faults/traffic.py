"""Every kind of call, caller and reload, in a random mix. Each answer is checked."""

import contextlib
import functools
import itertools
import queue
import random
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from cryptography.hazmat.primitives.serialization import load_pem_public_key

from api import Api, path, request
from audit_log import challenge
from custody import ok
from guarded import Guarded, rule
from harness import fails
from oracle import ALGORITHMS
from wrapping import x_wing_encapsulate

COMPOSITE = "MLDSA44-ECDSA-P256-SHA256"
KEYS = {f"release/{i}": name for i, name in enumerate([*ALGORITHMS, COMPOSITE] * 6)}
KEM_KEY = "release/kem"
ALLOWED = ("sign", "verify", "decapsulate")

# Small, so that keys are evicted, segments are closed and destructions fall due all the time.
FLAGS = [
    "--key-cache-size=16",
    "--public-key-cache-size=8",
    "--audit-segment-mib=1",
    "--destroy-delay-seconds=1",
]


class Traffic:
    def __init__(self, guarded: Guarded, seed: int) -> None:
        self.guarded, self.daemon, self.rng = guarded, guarded.daemon, random.Random(seed)
        self.challenges: list[str] = []  # Of the signatures that arrived, which all verified.
        self.connections = 0
        self._numbers = itertools.count()
        self._public_key = functools.lru_cache(256)(self._fetch_public_key)
        self.daemon.launcher += FLAGS
        guarded.start(*self._rules()).await_keys()
        self.admin = self.daemon.api
        for name, algorithm in KEYS.items():
            self.admin.KeyGen(name=name, algorithm=algorithm)
        self._kem = self.admin.KeyGen(name=KEM_KEY, algorithm="X-Wing").key.public_key
        ok(self.daemon, "backup", "init", "recovery")
        self._regulars = [self.admin, guarded.member(), guarded.holder("host")]

    def fill_caches(self) -> None:
        """Those of tokens, certificates and the store's pages, which would look like a leak."""
        issuer, check = self.guarded.issuer, request("GetKey", name=KEM_KEY)
        with self.guarded.stranger().channel as channel:
            call = channel.unary_unary(path("GetKey"))
            for _ in range(4096):
                token = issuer.token(run_id=str(next(self._numbers)))
                call(check.SerializeToString(), metadata=[("authorization", f"Bearer {token}")])
        for _ in range(1024):
            api = self.guarded.holder("host")
            with api.channel:
                api.GetKey(name=KEM_KEY)
        for made in [self.admin.begin("KeyGen", name=f"spare-{i}") for i in range(1200)]:
            made.result()

    def round(self) -> None:
        """Calls from three threads during a reload, and then a sealing and an unsealing."""
        weights: dict[Callable[[Api, random.Random], None], int] = {
            self._single_calls: 12,
            self._batch: 4,
            self._upload: 6,
            self._verification: 6,
            self._shared_secret: 4,
            self._visit: 12,
            self._abandoned_calls: 2,
            self._stranger: 2,
            self._life_of_a_key: 2,
            self._rotation: 1,
            self._housekeeping: 1,
        }
        steps = [step for step, weight in weights.items() for _ in range(weight)]
        self.rng.shuffle(steps)
        reload = self.rng.choice([self._new_policy, self._new_authorities])
        with ThreadPoolExecutor(3) as pool, reload():
            jobs = [
                pool.submit(step, self.rng.choice(self._regulars), random.Random(self.rng.random()))
                for step in steps
            ]
            for job in jobs:
                job.result()
        self.admin.Seal()
        ok(self.daemon, "unseal")

    def _rules(self) -> list[dict[str, Any]]:
        return [
            rule("host", "release/*", *ALLOWED),
            rule("member", "release/*", *ALLOWED, socket="ca"),
            self.guarded.job_rule(*ALLOWED),
            rule(f"passing-{next(self._numbers)}", "*", "sign", rate="1/day"),
        ]

    def _new_policy(self) -> contextlib.AbstractContextManager[None]:
        return self._replacing("policy", "policy.yaml", self.guarded.text(*self._rules()).encode())

    def _new_authorities(self) -> contextlib.AbstractContextManager[None]:
        trusted = self.guarded.authority.pem + self.guarded.issuer.ca_file.read_bytes()
        return self._replacing("certificates", "ca.pem", trusted)

    @contextlib.contextmanager
    def _replacing(self, what: str, name: str, contents: bytes) -> Iterator[None]:
        with self.daemon.logs(f"Reloaded the {what}"):
            draft = self.daemon.tls_dir / "draft"
            draft.write_bytes(contents)
            draft.rename(draft.with_name(name))
            yield

    def _fetch_public_key(self, name: str, version: int) -> Any:
        return self.admin.GetKey(name=name, version=version).key

    def _item(self, rng: random.Random) -> dict[str, Any]:
        return {
            "key": rng.choice(list(KEYS)),
            "message": rng.randbytes(int(2 ** rng.uniform(0, 13))),
            "context": rng.randbytes(rng.choice([0, 0, 9, 255])),
        }

    def _check(self, item: dict[str, Any], reply: Any) -> None:
        key = self._public_key(item["key"], reply.version)
        if key.algorithm == COMPOSITE:  # OpenSSL has no composites.
            assert self._verifies(self.admin, key, item, reply.signature)
        else:
            openssl = load_pem_public_key(key.public_key_pem.encode())
            openssl.verify(reply.signature, item["message"], item["context"])
        self.challenges.append(challenge(reply.signature))

    def _verifies(self, api: Api, key: Any, item: dict[str, Any], signature: bytes) -> bool:
        signed = {"message": item["message"], "context": item["context"], "signature": signature}
        return bool(api.Verify(public_key=key.public_key, algorithm=key.algorithm, **signed).valid)

    def _sign(self, api: Api, item: dict[str, Any]) -> Any:
        reply = api.Sign(**item)
        self._check(item, reply)
        return reply

    def _single_calls(self, api: Api, rng: random.Random) -> None:
        items = [self._item(rng) for _ in range(8)]
        for item, call in [(item, api.begin("Sign", **item)) for item in items]:
            self._check(item, call.result())

    def _batch(self, api: Api, rng: random.Random) -> None:
        items = [self._item(rng) for _ in range(rng.randrange(64))]
        *results, bad = api.BatchSign(requests=[*items, {"key": "release/none"}]).results
        assert bad.HasField("error")
        for item, result in zip(items, results, strict=True):
            self._check(item, result.response)

    def _upload(self, api: Api, rng: random.Random) -> None:
        item = self._item(rng)
        chunks = [rng.randbytes(int(2 ** rng.uniform(0, 20.5))) for _ in range(rng.randrange(4))]
        header = {"header": {"key": item["key"], "context": item["context"]}}
        reply = api.upload([header, *({"chunk": chunk} for chunk in chunks)])
        self._check(item | {"message": b"".join(chunks)}, reply)

    def _verification(self, api: Api, rng: random.Random) -> None:
        item = self._item(rng)
        reply = self._sign(api, item)
        good = item | {"signature": reply.signature, "version": reply.version}
        results = api.BatchVerify(requests=[good, good | {"message": b""}]).results
        assert [result.response.valid for result in results] == [True, False]
        key = self._public_key(item["key"], reply.version)
        assert self._verifies(api, key, item, reply.signature)

    def _shared_secret(self, api: Api, _: random.Random) -> None:
        made = api.Encapsulate(key=KEM_KEY)
        for ciphertext, secret in [
            x_wing_encapsulate(self._kem),
            (made.ciphertext, made.shared_secret),
        ]:
            assert api.Decapsulate(key=KEM_KEY, ciphertext=ciphertext).shared_secret == secret

    @contextlib.contextmanager
    def _newcomer(self, rng: random.Random) -> Iterator[Api]:
        guarded = self.guarded
        api = rng.choice(
            [
                self.daemon.connect,
                guarded.member,
                lambda: guarded.holder("host"),
                lambda: guarded.bearer(guarded.issuer.token(run_id=str(next(self._numbers)))),
            ]
        )()
        self.connections += 1
        with api.channel:
            yield api

    def _visit(self, _: Api, rng: random.Random) -> None:
        with self._newcomer(rng) as api:
            self._sign(api, self._item(rng))

    def _abandoned_calls(self, _: Api, rng: random.Random) -> None:
        """Hangs up on an upload, a batch and a handshake."""
        parts: queue.SimpleQueue[Any] = queue.SimpleQueue()
        with self._newcomer(rng) as api:
            item = self._item(rng)
            parts.put(request("SignChunked", header={"key": item["key"]}))
            parts.put(request("SignChunked", chunk=bytes(100_000)))
            calls = [api.stub("SignChunked").future(iter(parts.get, None))]
            self._sign(api, item)
            calls.append(api.begin("BatchSign", requests=[item] * 64))
        parts.put(None)
        assert calls[0].exception()
        host, port = self.daemon.tls_address.split(":")
        with socket.create_connection((host, int(port))) as half:
            half.sendall(b"\x16\x03\x01")

    def _stranger(self, _: Api, rng: random.Random) -> None:
        for api, code in [
            (self.guarded.stranger(), "UNAUTHENTICATED"),
            (self.guarded.holder("nobody"), "PERMISSION_DENIED"),
        ]:
            with api.channel, fails(code):
                api.Sign(**self._item(rng))

    def _life_of_a_key(self, api: Api, rng: random.Random) -> None:
        name = f"release/brief-{next(self._numbers)}"
        item = self._item(rng) | {"key": name}
        self.admin.KeyGen(name=name, algorithm=KEYS[rng.choice(list(KEYS))])
        self._sign(api, item)
        self.admin.DisableKey(name=name)
        with fails("FAILED_PRECONDITION"):
            api.Sign(**item)
        self.admin.RotateKey(name=name)
        assert self._sign(api, item).version == 2
        self.admin.DestroyKey(name=name)

    def _rotation(self, _: Api, rng: random.Random) -> None:
        self.admin.RotateKey(name=rng.choice(list(KEYS)))

    def _housekeeping(self, api: Api, rng: random.Random) -> None:
        assert api.ListKeys().keys
        assert self.daemon.metric("pqsign_audit_healthy") == 1
        backup = self.admin.Backup()
        if rng.random() < 0.5:
            next(backup)
            backup.cancel()
        else:
            assert list(backup)[-1].saved > len(KEYS)
