"""An OpenID Connect issuer on loopback, which serves its keys over HTTPS and makes tokens."""

import base64
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils

from authority import Authority

DISCOVERY = "/.well-known/openid-configuration"
JOB_TOKEN = "/job?api-version=2.0"
JOB_SECRET = "the-jobs.own_secret"


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def signing_input(header: dict[str, Any], claims: dict[str, Any]) -> str:
    return ".".join(base64url(json.dumps(part).encode()) for part in (header, claims))


class TokenKey:
    """For ES256 or, given `rsa_bits`, RS256."""

    def __init__(self, kid: str, rsa_bits: int = 0) -> None:
        self.kid = kid
        self.alg = "RS256" if rsa_bits else "ES256"
        self.key: Any = (
            rsa.generate_private_key(65537, rsa_bits)
            if rsa_bits
            else ec.generate_private_key(ec.SECP256R1())
        )

    def jwk(self) -> dict[str, str]:
        public = self.key.public_key().public_numbers()
        size = self.key.key_size // 8
        if self.alg == "RS256":
            return {
                "kid": self.kid,
                "kty": "RSA",
                "e": "AQAB",
                "n": base64url(public.n.to_bytes(size)),
            }
        x, y = (base64url(value.to_bytes(size)) for value in (public.x, public.y))
        return {"kid": self.kid, "kty": "EC", "crv": "P-256", "x": x, "y": y}

    def sign(self, claims: dict[str, Any], **header: Any) -> str:
        text = signing_input({"alg": self.alg, "kid": self.kid} | header, claims)
        if self.alg == "RS256":
            signature = self.key.sign(text.encode(), padding.PKCS1v15(), hashes.SHA256())
        else:
            der = self.key.sign(text.encode(), ec.ECDSA(hashes.SHA256()))
            signature = b"".join(half.to_bytes(32) for half in utils.decode_dss_signature(der))
        return f"{text}.{base64url(signature)}"


class Issuer:
    """`keys` are published, and the first signs. While `answering` is clear, requests hang."""

    def __init__(self, folder: Path) -> None:
        self.keys = [TokenKey("rsa", rsa_bits=2048), TokenKey("ec")]
        self.status = 200
        self.discovery: dict[str, str] = {}
        self.requests: list[str] = []
        self.job_claims: dict[str, Any] = {}
        self.audiences: list[str] = []  # Of the tokens that jobs have been given.
        self.answering = threading.Event()
        self.answering.set()
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                issuer.requests.append(self.path)
                issuer.answering.wait()
                own = {"issuer": issuer.url, "jwks_uri": f"{issuer.url}/jwks"} | issuer.discovery
                body = json.dumps(own) if self.path == DISCOVERY else issuer.key_set()
                status = issuer.status
                if self.path.startswith(JOB_TOKEN):
                    status, body = issuer.answer_job(self.path, self.headers["Authorization"])
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body.encode())

        Authority().equip_server(folder)
        self.ca_file = folder / "ca.pem"
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "server.pem", folder / "server-key.pem")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def key_set(self) -> str:
        return json.dumps({"keys": [key.jwk() for key in self.keys]})

    def claims(self, **changes: Any) -> dict[str, Any]:
        """Those of a GitHub Actions job. A change to None leaves a claim out."""
        now = int(time.time())
        usual = {
            "iss": self.url,
            "aud": "pqsign",
            "sub": "repo:acme/app:ref:refs/tags/v1",
            "repository_id": "74",
            "ref": "refs/tags/v1",
            "run_id": "9",
            "iat": now,
            "nbf": now,
            "exp": now + 600,
        }
        return {name: value for name, value in (usual | changes).items() if value is not None}

    def token(self, **changes: Any) -> str:
        return self.keys[0].sign(self.claims(**changes))

    def job_environment(self) -> dict[str, str]:
        """Lets a job ask for tokens with `job_claims`, as in GitHub Actions."""
        return {
            "ACTIONS_ID_TOKEN_REQUEST_URL": self.url + JOB_TOKEN,
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": JOB_SECRET,
            "SSL_CERT_FILE": str(self.ca_file),
        }

    def answer_job(self, path: str, authorization: str | None) -> tuple[int, str]:
        if authorization != f"Bearer {JOB_SECRET}":
            return 401, "{}"
        (audience,) = parse_qs(urlsplit(path).query)["audience"]
        self.audiences.append(audience)
        return 200, json.dumps({"value": self.token(aud=audience, **self.job_claims)})

    def close(self) -> None:
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()
