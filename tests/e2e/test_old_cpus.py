"""The same daemon, on emulated CPUs that lack AVX2 or AVX-512."""

import shutil

import pytest

from audit_log import records


def emulated(new_daemon, cpu):
    daemon = new_daemon()
    daemon.launcher = ["qemu-x86_64", "-cpu", cpu, shutil.which("pqsignd")]
    return daemon


@pytest.mark.parametrize(("cpu", "backend"), [("Nehalem", "portable"), ("Haswell", "avx2")])
def test_signs_on_the_back_end_that_the_cpu_has(new_daemon, cpu, backend):
    daemon = emulated(new_daemon, cpu).start()
    assert daemon.metric("pqsign_build_info", backend=backend) == 1
    (daemon.home / "file").write_text("text")
    assert daemon.cli("key", "create", "old").returncode == 0
    assert daemon.cli("sign", "--key", "old", "file").returncode == 0
    assert daemon.cli("verify", "--key", "old", "file").returncode == 0


def test_refuses_a_back_end_that_the_cpu_lacks(new_daemon):
    assert "which this CPU lacks" in emulated(new_daemon, "Nehalem").refusal("--backend", "avx2")


def test_an_emulator_without_a_sandbox_is_never_passed_over_in_silence(new_daemon):
    daemon = emulated(new_daemon, "Haswell")
    assert "--require-sandbox is set, and this system has no" in daemon.refusal("--require-sandbox")
    daemon.start()
    assert "Running WITHOUT seccomp" in daemon.log
    assert daemon.metric("pqsign_sandbox", layer="seccomp") == 0
    assert [start["seccomp"] for start in records(daemon, "start")] == [False]
