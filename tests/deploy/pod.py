"""Runs the chart's container as a node would, from the image's files, with no container engine.

It gives the command its rendered flags, variables, user and volumes, a read-only root, no
capabilities, 8 MiB of locked memory and process id 1. It shares the host's network, so only the two
addresses are changed, to free ports on loopback.
"""

import math
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from api import TIMEOUT_SECONDS
from chart import pod_spec
from harness import MIB, wait_until
from tools.cache import ROOT

Files = dict[str, bytes]


def image_variables() -> dict[str, str]:
    last_stage = (ROOT / "deploy/Dockerfile").read_text().rpartition("\nFROM ")[2]
    (line,) = re.findall(r"(?m)^ENV (.*)$", last_stage)
    return dict(pair.split("=") for pair in line.split())


def project(folder: Path, files: Files, mode: int, group: int) -> None:
    """Writes files as the kubelet does: behind links, one of which is swapped to change all."""
    version = Path(tempfile.mkdtemp(prefix="..", dir=folder))
    version.chmod(0o755)
    for name, content in files.items():
        (version / name).write_bytes(content)
        os.chown(version / name, 0, group)
        (version / name).chmod(mode)
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")
    (folder / "..next").symlink_to(version.name)
    (folder / "..next").replace(folder / "..data")


class Pod:
    """One member of the StatefulSet. Its claimed volume lasts from one start to the next."""

    def __init__(self, image: Path, folder: Path, secrets: dict[str, Files]) -> None:
        self._root, self._volumes, self._log = folder / "root", folder / "volumes", folder / "log"
        self._secrets = secrets
        self._process: subprocess.Popen[bytes] | None = None
        self.claim, self.scratch = self._volumes / "data", self._volumes / "run"
        (self.claim / "lost+found").mkdir(0o700, parents=True)
        shutil.copytree(image, self._root, copy_function=os.link)
        (self._root / "etc/hosts").write_text("127.0.0.1 localhost\n")

    def launch(self, objects: dict[str, Any]) -> Self:
        """`objects` are what the chart rendered."""
        self._spec = pod_spec(objects)
        (self._container,) = self._spec["containers"]
        self.update_volumes(objects)
        command = [self._expand(word) for word in self._container["args"]]
        command = [re.sub(r"=0\.0\.0\.0:\d+$", "=127.0.0.1:0", word) for word in command]
        confine = ["prlimit", f"--memlock={8 * MIB}", "setpriv", "--no-new-privs"]
        confine += [*self._as_user("unshare"), f"--root={self._root}", *self._container["command"]]
        script = "\n".join(map(shlex.join, [*self._mounts(), ["exec", *confine, *command]]))
        isolate = ["unshare", "--mount", "--pid", "--fork", "sh", "-ec", script]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(isolate, stderr=log)
        return self

    def wait_for_startup(self) -> Self:
        def started() -> bool:
            assert self._process.poll() is None, self.log
            return "is ready" in self.log

        wait_until(started, "the daemon")
        assert self.passes("startupProbe")
        return self

    def update_volumes(self, objects: dict[str, Any]) -> None:
        group = self._spec["securityContext"]["fsGroup"]
        for volume in [*self._spec["volumes"], {"name": self.claim.name}]:
            folder = self._volumes / volume["name"]
            folder.mkdir(exist_ok=True)
            os.chown(folder, 0, group)
            folder.chmod(0o2770)
            if source := volume.get("secret"):
                secret = self._secrets[source["secretName"]]
                files = {item["path"]: secret[item["key"]] for item in source["items"]}
                project(folder, files, source["defaultMode"], group)
            elif source := volume.get("configMap"):
                data = objects[f"ConfigMap/{source['name']}"]["data"]
                project(folder, {name: text.encode() for name, text in data.items()}, 0o644, group)

    def exec(self, *command: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Like `kubectl exec`."""
        where = (f"--target={self._pid()}", "--mount", "--pid", "--root", "--wd")
        enter = [*self._as_user("nsenter"), *where, *command]
        return subprocess.run(enter, input=stdin, capture_output=True, timeout=TIMEOUT_SECONDS)

    def cli(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return self.exec("pqsign", *arguments, stdin=stdin)

    def passes(self, probe: str) -> bool:
        return self.exec(*self._container[probe]["exec"]["command"]).returncode == 0

    def stop(self, sig: signal.Signals = signal.SIGTERM) -> int:
        os.kill(self._pid(), sig)
        return self.wait()

    def wait(self) -> int:
        return self._process.wait(TIMEOUT_SECONDS)

    def close(self) -> None:
        if self._process is not None and self._process.poll() is None:
            self.stop(signal.SIGKILL)

    @property
    def log(self) -> str:
        return self._log.read_text()

    @property
    def port(self) -> str:
        return re.findall(r"Listening on \S+:(\d+) with mutual TLS", self.log)[0]

    def _pid(self) -> int:
        parent = self._process.pid
        return int(Path(f"/proc/{parent}/task/{parent}/children").read_text())

    def _mounts(self) -> list[list[str]]:
        root = str(self._root)
        steps = [["mount", "--bind", root, root]]

        def mount(target: str, *how: str) -> None:
            steps.extend([["mkdir", "-pm755", root + target], ["mount", *how, root + target]])

        mount("/proc", "--types=proc", "proc")
        mount("/dev", "--bind", "--read-only", "/dev")
        for each in self._container["volumeMounts"]:
            mode = "--read-only" if each.get("readOnly") else "--rw"
            mount(each["mountPath"], "--bind", mode, str(self._volumes / each["name"]))
        assert self._container["securityContext"]["readOnlyRootFilesystem"]
        return [["umask", "022"], *steps, ["mount", "--options=remount,bind,ro", root]]

    def _as_user(self, tool: str) -> list[str]:
        user = self._spec["securityContext"]
        variables = [f"{name}={value}" for name, value in self._variables().items()]
        ids = [f"--setuid={user['runAsUser']}", f"--setgid={user['runAsGroup']}"]
        return ["env", "-i", *variables, shutil.which(tool), *ids]

    def _variables(self) -> dict[str, str]:
        variables = image_variables()
        for each in self._container["env"]:
            if "value" in each:
                variables[each["name"]] = each["value"]
                continue
            kind, resource = each["valueFrom"]["resourceFieldRef"]["resource"].split(".")
            cpus = str(self._container["resources"][kind][resource]).replace("m", "e-3")
            variables[each["name"]] = str(math.ceil(float(cpus)))
        return variables

    def _expand(self, word: str) -> str:
        variables = self._variables()
        return re.sub(r"\$\$|\$\((\w+)\)", lambda m: variables[m[1]] if m[1] else "$", word)
