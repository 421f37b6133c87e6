"""A real Kubernetes control plane on loopback. It has no kubelet, so no pod ever runs."""

import contextlib
import json
import secrets
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from api import TIMEOUT_SECONDS
from authority import Authority
from tools import ports
from tools.toolchain import CONDA

CONTROLLERS = "statefulset,endpointslice,disruption,serviceaccount"


class ControlPlane(contextlib.ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.kubeconfig = folder / "kubeconfig"
        self._folder = folder
        self._port = self.enter_context(ports.reserved())
        self._url = f"https://127.0.0.1:{self._port}"
        self._token = secrets.token_hex()
        Authority().equip_server(folder)
        trust = ssl.create_default_context(cafile=folder / "ca.pem")
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
        )
        cluster = {"server": self._url, "certificate-authority": "ca.pem"}
        settings = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps(settings))
        (folder / "tokens.csv").write_text(f"{self._token},test,test,system:masters\n")

    def start(self) -> None:
        # These sockets are files in the folder.
        self._run(
            "etcd",
            "--listen-client-urls=unix://client:0",
            "--advertise-client-urls=unix://client:0",
            "--listen-peer-urls=unix://peer:0",
            "--unsafe-no-fsync",
        )
        server = self._run(
            "kube-apiserver",
            "--etcd-servers=unix://client:0",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self._port}",
            "--tls-cert-file=server.pem",
            "--tls-private-key-file=server-key.pem",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={self._url}",
            "--service-account-key-file=server.pem",
            "--service-account-signing-key-file=server-key.pem",
        )
        deadline = time.monotonic() + 4 * TIMEOUT_SECONDS
        while not self._ready():
            log = self._folder / "kube-apiserver.log"
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        self._run(
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig}",
            f"--controllers={CONTROLLERS}",
            "--leader-elect=false",
            "--secure-port=0",
        )

    def call(self, method: str, path: str, body: object = None) -> tuple[int, Any]:
        """The status and the reply. A field that Kubernetes does not know is an error."""
        kind = "merge-patch+json" if method == "PATCH" else "json"
        request = urllib.request.Request(
            self._url + path + ("" if body is None else "?fieldValidation=Strict"),
            None if body is None else json.dumps(body).encode(),
            {"Authorization": f"Bearer {self._token}", "Content-Type": f"application/{kind}"},
            method=method,
        )
        try:
            reply = self._opener.open(request, timeout=TIMEOUT_SECONDS)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            is_json = reply.headers.get_content_type() == "application/json"
            return reply.status, json.load(reply) if is_json else reply.read()

    def ok(self, method: str, path: str, body: object = None) -> Any:
        status, reply = self.call(method, path, body)
        assert status < 300, reply
        return reply

    def _ready(self) -> bool:
        with contextlib.suppress(OSError):
            return self.call("GET", "/readyz")[0] == 200
        return False

    def _run(self, program: str, *flags: str) -> subprocess.Popen[bytes]:
        command = [CONDA["deploy"].ensure() / "bin" / program, *flags]
        with (self._folder / f"{program}.log").open("w") as log:
            process = subprocess.Popen(command, cwd=self._folder, env={}, stderr=log)
        self.enter_context(process)
        self.callback(process.kill)
        return process
