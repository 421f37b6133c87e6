"""A daemon with all three listeners, a policy, an authority and a token issuer."""

import json
import os
from typing import Any, Self

import grpc
from cryptography import x509

from api import Api
from authority import Authority
from harness import Daemon, wait_until
from issuer import Issuer


def rule(name: str, keys: str, *allow: str, **fields: Any) -> dict[str, Any]:
    """Unless `fields` name another caller, it is for the certificate named like the rule."""
    named = "token" in fields or "socket" in fields
    caller = {} if named else {"certificate": {"common-name": name}}
    return {"name": name, "keys": keys, "allow": allow} | caller | fields


def outcome(api: Api, key: str = "release/a") -> str:
    """The status code of one attempt to sign."""
    return str(api.begin("Sign", key=key, message=b"m").code().name)


def await_keys(daemon: Daemon) -> None:
    wait_until(lambda: "Fetched the keys" in daemon.log, "the issuer's keys")


class Guarded:
    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.authority = Authority()
        self.authority.equip_server(daemon.tls_dir)
        self.issuer = Issuer(daemon.home / "issuer")
        self.source = {"ca-file": str(self.issuer.ca_file)}
        self.policy = daemon.tls_dir / "policy.yaml"
        self.group_socket = daemon.home / "shared/ca.sock"
        daemon.env["no_proxy"] = "127.0.0.1"

    def job_rule(self, *allow: str, **claims: Any) -> dict[str, Any]:
        """For the issuer's usual token, on release/*."""
        claims = claims or {"repository_id": 74, "ref": "refs/tags/v*"}
        token = {"issuer": self.issuer.url, "audience": "pqsign", "claims": claims}
        return rule("job", "release/*", *allow, token=token)

    def text(self, *rules: dict[str, Any]) -> str:
        # JSON is YAML.
        issuers = [{"url": self.issuer.url} | self.source]
        return json.dumps({"issuers": issuers, "rules": rules}, indent=1)

    def start(self, *rules: dict[str, Any], group: int | None = None) -> Self:
        """The keys release/a and root exist."""
        self.policy.write_text(self.text(*rules))
        self.daemon.start(
            "--listen=127.0.0.1:0",
            f"--group-socket={self.group_socket}",
            f"--group={os.getgid() if group is None else group}",
            "--group-identity=ca",
        )
        for name in ("release/a", "root"):
            self.daemon.api.KeyGen(name=name)
        return self

    def await_keys(self) -> Self:
        await_keys(self.daemon)
        return self

    def reload(self, *rules: dict[str, Any]) -> None:
        with self.daemon.logs("Reloaded the policy"):
            self.policy.write_text(self.text(*rules))

    def stranger(self) -> Api:
        return self._connect()

    def holder(self, name: str, *names: x509.GeneralName, seconds: float = 3600) -> Api:
        """A caller with a new certificate."""
        return self._connect(*self.authority.issue(name, *names, seconds=seconds))

    def bearer(self, token: str) -> Api:
        return self._connect().with_token(token)

    def member(self) -> Api:
        return self.daemon.connect(f"unix:{self.group_socket}")

    def _connect(self, *identity: bytes) -> Api:
        credentials = grpc.ssl_channel_credentials(self.authority.pem, *identity)
        return self.daemon.connect(self.daemon.tls_address, credentials)
