"""Runs the services of compose.yaml under podman, each with its own command, mounts and limits.

They share one network namespace that has only loopback, so no port is published.
"""

import contextlib
import json
import os
import secrets
import subprocess
from collections.abc import Iterator
from typing import Any

import compose_model
from api import TIMEOUT_SECONDS
from tools.toolchain import CONDA


def podman(*arguments: str, stdin: bytes = b"") -> bytes:
    result = subprocess.run(
        ["podman", "--runtime=runc", *arguments],
        input=stdin,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


class Stack:
    def __init__(self, base_image: str) -> None:
        self._base_image = base_image
        self._services = compose_model.services("--profile=load", LOAD_SECONDS="8")
        self._project = f"pqsign-test-{secrets.token_hex(4)}"
        self._volumes: set[str] = set()

    def name(self, service_or_volume: str) -> str:
        return f"{self._project}-{service_or_volume}"

    def run(self, service: str, *flags: str, command: str = "", stdin: bytes = b"") -> bytes:
        """Like `docker compose run --rm`."""
        arguments = self._arguments(service, command.split())
        return podman("run", "--rm", "--interactive", *flags, *arguments, stdin=stdin)

    def start(self, service: str) -> None:
        podman("run", "--detach", f"--name={self.name(service)}", *self._arguments(service, []))

    def inspect(self, service: str) -> Any:
        return json.loads(podman("container", "inspect", self.name(service)))[0]

    def files_in(self, volume: str) -> set[str]:
        folder = json.loads(podman("volume", "inspect", self.name(volume)))[0]["Mountpoint"]
        return set(os.listdir(folder))

    @contextlib.contextmanager
    def network(self) -> Iterator[None]:
        """Moves this thread to the containers' loopback."""
        with open("/proc/thread-self/ns/net") as ours, open(self._namespace()) as theirs:
            os.setns(theirs, os.CLONE_NEWNET)
            try:
                yield
            finally:
                os.setns(ours, os.CLONE_NEWNET)

    def close(self) -> None:
        podman("rm", "--force", "--ignore", *map(self.name, self._services))
        podman("volume", "rm", "--force", *self._volumes)

    def _namespace(self) -> str:
        return f"/proc/{self.inspect('pqsignd')['State']['Pid']}/ns/net"

    def _arguments(self, name: str, command: list[str]) -> list[str]:
        service = self._services[name]
        # podman's own defaults can be above the hard limits, and it would add a writable /tmp.
        flags = ["--ulimit=nofile=1024", "--ulimit=nproc=1024", "--read-only-tmpfs=false"]
        flags += ["--pull=never", f"--read-only={service['read_only']}"]
        flags += [f"--cap-drop={capability}" for capability in service["cap_drop"]]
        flags += [f"--security-opt={o.removesuffix(':true')}" for o in service["security_opt"]]
        for limit, value in service.get("ulimits", {}).items():
            flags.append(f"--ulimit={limit}={value['soft']}:{value['hard']}")
        for volume in service["volumes"]:
            source = volume["source"]
            if volume["type"] == "volume":
                self._volumes.add(source := self.name(source))
            mode = "ro" if volume.get("read_only") else "rw"
            flags.append(f"--volume={source}:{volume['target']}:{mode}")
        network = "none" if name in ("certificates", "pqsignd") else f"ns:{self._namespace()}"
        flags += [f"--network={network}", "--add-host=pqsignd:127.0.0.1"]
        return [*flags, *self._image(name), *(command or service["command"])]

    def _image(self, name: str) -> list[str]:
        if name != "prometheus":
            return [f"localhost/pqsign-test-{self._services[name]['build']['target']}"]
        # The toolchain's Prometheus, so that no image has to be pulled.
        program = f"--volume={CONDA['deploy'].ensure()}/bin/prometheus:/opt/prometheus:ro"
        return [program, "--user=65534", "--entrypoint=/opt/prometheus", self._base_image]
