"""The systemd unit under systemd-analyze, and the daemon under its flags and its call filter."""

import contextlib
import functools
import os
import re
import shlex
import stat
import subprocess
import sys
from pathlib import Path

from audit_log import verify
from custody import ok
from harness import ORDINARY_UID, Daemon
from tools import systemd
from tools.cache import ROOT
from tools.toolchain import DAEMON

UNIT = ROOT / "deploy/systemd/pqsignd.service"
PROGRAM = "/opt/pqsign/bin/pqsignd"


def analyze(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*systemd.analyze_command(), *arguments], capture_output=True, text=True)


def values(directive: str) -> list[str]:
    return re.findall(rf"(?m)^{directive}=(.*)$", UNIT.read_text().replace("\\\n", " "))


@functools.cache
def calls_in(name: str) -> set[str]:
    if not name.startswith("@"):
        return {name}
    listing = analyze("syscall-filter", name).stdout
    return set().union(*map(calls_in, re.findall(r"(?m)^ +([@\w-]+)$", listing)))


def allowed_calls() -> set[str]:
    allowed = set()
    for line in values("SystemCallFilter"):
        named = set().union(*map(calls_in, line.removeprefix("~").split()))
        allowed = allowed - named if line.startswith("~") else allowed | named
    return allowed


def protections(daemon: Daemon) -> list[str]:
    """The layers of the sandbox, and the kind and size of the locked memory."""
    return sorted(re.findall(r"(?m)^pqsign_(?:sandbox|locked_bytes)\{.*", daemon.scrape()))


def confine(daemon: Daemon) -> list[str]:
    """Gives it the unit's variables and system calls, and returns the unit's flags."""
    folders = {"%S": "state", "%t": "run", "%E": "config"}

    def expand(text: str) -> str:
        return re.sub("%.", lambda found: str(daemon.home / folders[found[0]]), text)

    program, *flags = map(expand, shlex.split(*values("ExecStart")))
    assert program == PROGRAM
    # A system service is given no XDG folders.
    daemon.env = {k: v for k, v in daemon.env.items() if not k.startswith("XDG_")}
    # No path through the user's home can be looked up, as under ProtectHome.
    daemon.env["HOME"] = str(daemon.home / "loop")
    (daemon.home / "loop").symlink_to("loop")
    daemon.env |= dict(expand(line).split("=") for line in values("Environment"))
    daemon.env["PQSIGN_ADDRESS"] = daemon.address
    launcher = Path(__file__).with_name("allow_calls.py")
    daemon.launcher = [sys.executable, str(launcher), ",".join(allowed_calls()), "pqsignd"]
    return flags


def test_it_verifies_without_a_warning(tmp_path):
    def verify_unit(text: str) -> tuple[int, str]:
        (tmp_path / UNIT.name).write_text(text)
        result = analyze("verify", "--recursive-errors=no", tmp_path / UNIT.name)
        return result.returncode, result.stdout + result.stderr

    # The program must exist.
    (tmp_path / "pqsignd").symlink_to(DAEMON)
    text = UNIT.read_text().replace(PROGRAM, str(tmp_path / "pqsignd"))
    assert verify_unit(text) == (0, "")
    assert "ProtectHouse" in verify_unit(text.replace("ProtectHome", "ProtectHouse"))[1]


def test_its_exposure_is_low():
    result = analyze("security", "--offline=yes", "--threshold=20", UNIT)  # 2.0 of 10.
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_daemon_runs_with_its_flags_and_calls_and_loses_no_protection():
    with contextlib.closing(Daemon(ordinary_user=True)) as daemon:
        usual = protections(daemon.start())
        assert len(usual) > 2

    with contextlib.closing(Daemon(ordinary_user=True)) as daemon:
        flags = confine(daemon)
        ok(daemon, "tls", "init")
        group_socket = daemon.socket.with_name("ca.sock")
        group = ORDINARY_UID if daemon.as_user else os.getegid()
        (daemon.home / "config/pqsign/pqsignd.yaml").write_text(
            f"listen: 127.0.0.1:0\ngroup-socket: {group_socket}\n"
            f"group: {group}\ngroup-identity: ca\n"
        )
        daemon.start(*flags)
        assert protections(daemon) == usual
        assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o700
        assert stat.S_IMODE(group_socket.stat().st_mode) == 0o660

        daemon.api.KeyGen(name="a")
        signature = daemon.connect_with_tls().Sign(key="a", message=b"m").signature
        state = daemon.home / "state"
        ok(daemon, "backup", "init", "shares", "--seal-key-file", state / "pqsign-seal/seal.key")
        ok(daemon, "backup", "create", "backup")
        assert daemon.stop() == 0
        assert daemon.start(*flags).api.Verify(key="a", message=b"m", signature=signature).valid
        verify(daemon, state / "pqsign/audit")

        # Under ProtectSystem=strict, it could have written nowhere else.
        assert {path.name for path in state.iterdir()} == set(values("StateDirectory")[0].split())
        assert [daemon.socket.parent.name] == values("RuntimeDirectory")


def test_a_replica_runs_with_them_too_and_is_restarted_until_its_database_is_there(postgres):
    with contextlib.closing(Daemon(ordinary_user=True, postgres=postgres)) as daemon:
        flags = confine(daemon)
        with postgres.stopped():
            daemon.refusal(*flags)
        assert (values("Restart"), values("StartLimitIntervalSec")) == (["on-failure"], ["0"])
        daemon.start(*flags).api.KeyGen(name="a")
        assert daemon.api.Sign(key="a", message=b"m").signature
