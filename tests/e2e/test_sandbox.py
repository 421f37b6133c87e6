"""The sandbox, seen from outside. server/sandbox/sandbox_test.cc tries its rules one by one."""

import re
from pathlib import Path

import pytest

from audit_log import fill_segment, segments, verify
from harness import NewDaemon, fails


def filters(status: str) -> int:
    return int(re.findall(r"Seccomp_filters:\s+(\d+)", status)[0])


@pytest.mark.parametrize("ordinary_user", [False, True])
def test_every_thread_is_confined(new_daemon: NewDaemon, ordinary_user: bool) -> None:
    daemon = new_daemon(ordinary_user=ordinary_user).start_with_tls()
    daemon.api.KeyGen(name="a")
    assert daemon.metric("pqsign_sandbox", layer="seccomp") == 1
    inherited = filters(Path("/proc/self/status").read_text())
    threads = [(task / "status").read_text() for task in Path(f"/proc/{daemon.pid}/task").iterdir()]
    assert len(threads) > 5
    # The filter, like Landlock, passes only to later threads. So none began before the sandbox.
    for status in threads:
        assert "NoNewPrivs:\t1" in status
        assert filters(status) == inherited + 1


def test_it_writes_only_where_it_did_at_start(new_daemon: NewDaemon) -> None:
    daemon = new_daemon()
    first, second = daemon.home / "first", daemon.home / "second"
    for folder in (first, second, daemon.data_dir):
        folder.mkdir(parents=True)
    daemon.audit_dir.symlink_to(first)
    daemon.start("--audit-segment-mib", "1").api.KeyGen(name="a")
    if daemon.metric("pqsign_sandbox", layer="landlock") == 0:
        pytest.skip("this kernel has no Landlock")
    fill_segment(daemon)
    verify(daemon)

    newest = segments(daemon)[-1].name
    (second / newest).symlink_to(first / newest)
    daemon.audit_dir.unlink()
    daemon.audit_dir.symlink_to(second)
    with fails("UNAVAILABLE", "cannot create .*Permission denied"):
        fill_segment(daemon)
    assert [path.name for path in second.iterdir()] == [newest]
