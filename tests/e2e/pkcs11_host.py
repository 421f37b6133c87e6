"""Programs that load the module, each in a process of its own: `python pkcs11_host.py NAME`.

The daemon has the key `k`.
"""

import _ctypes
import ctypes
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cryptoki import Cryptoki, ml_dsa


class Host:
    def __init__(self) -> None:
        self.module = Cryptoki(*sys.argv[2:])
        assert self.module.Initialize(None) == "CKR_OK"
        self.session = self.module.open()
        self.private = self.module.find(self.session, b"k")
        self.public = self.module.find(self.session, b"k", "CKO_PUBLIC_KEY")

    def round_trip(self, session: int = 0, size: int = 40) -> None:
        session, message = session or self.session, os.urandom(size)
        signature = self.module.sign(session, self.private, message)
        assert isinstance(signature, bytes), signature
        assert self.module.verify(session, self.public, message, signature) == "CKR_OK"


def listing(name: str) -> list[str]:
    return os.listdir(f"/proc/self/{name}")


def mapped() -> set[str]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    return {Path(line[line.index("/") :]).name for line in lines if "/" in line}


def children() -> list[int]:
    """Zombies included."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        except OSError:
            continue
        if int(fields[1]) == os.getpid():
            found.append(int(pid))
    return found


def heap_in_use() -> int:
    class Usage(ctypes.Structure):
        _fields_ = [
            ("before", ctypes.c_size_t * 7),
            ("used", ctypes.c_size_t),
            ("after", ctypes.c_size_t * 2),
        ]

    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = Usage
    return mallinfo2().used


def brings_nothing() -> None:
    before = mapped(), listing("task")
    os.environ["OPENSSL_CONF"] = "/nonexistent"
    secret = os.open("/dev/zero", os.O_RDONLY)
    os.set_inheritable(secret, True)
    Host().round_trip()
    assert (mapped(), listing("task")) == (before[0] | {"libpqsign-pkcs11.so"}, before[1])
    (helper,) = children()
    assert b"OPENSSL_CONF" not in Path(f"/proc/{helper}/environ").read_bytes()
    assert "/dev/zero" not in [os.readlink(fd) for fd in Path(f"/proc/{helper}/fd").iterdir()]


def load_cycles() -> None:
    descriptors, heap = listing("fd"), []
    for cycle in range(100):
        host = Host()
        host.round_trip()
        if cycle % 2:  # Some programs unload without it.
            assert host.module.Finalize(None) == "CKR_OK"
        _ctypes.dlclose(host.module.library._handle)
        assert "libpqsign-pkcs11.so" not in mapped()
        assert listing("fd") == descriptors
        heap.append(heap_in_use())
    assert children() == []
    assert heap[-1] - heap[9] < 90 * 16_000, heap
    in_child(lambda: None)  # Its fork handlers have gone with it.


def many_threads() -> None:
    host = Host()

    def work(number: int) -> None:
        session = host.module.open()
        assert host.module.find(session, b"k") == host.private
        for turn in range(10):
            host.round_trip(session, 200_000 if turn == number % 10 else 40)
        assert host.module.CloseSession(session) == "CKR_OK"

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(work, range(64)))
    assert len(children()) == 1


def in_child(work) -> None:
    if (pid := os.fork()) == 0:
        signal.alarm(50)
        work()
        ctypes.CDLL(None).exit(0)  # Runs the module's destructors.
    assert os.waitpid(pid, 0)[1] == 0


def forks() -> None:
    host = Host()
    module, stop = host.module, threading.Event()
    busy = [module.open() for _ in range(3)]

    def keep_busy(session: int) -> None:
        while not stop.is_set():
            host.round_trip(session)

    def goes_on() -> None:
        assert module.finish(host.session) == "CKR_OPERATION_NOT_INITIALIZED"
        for session in (host.session, *busy):
            host.round_trip(session)

    def begins_again() -> None:
        Host().round_trip()
        assert module.Initialize(None) == "CKR_CRYPTOKI_ALREADY_INITIALIZED"
        assert module.CloseSession(host.session) == "CKR_SESSION_HANDLE_INVALID"

    part = os.urandom(100_000)
    assert module.SignInit(host.session, ml_dsa(), host.private) == "CKR_OK"
    assert module.SignUpdate(host.session, part, len(part)) == "CKR_OK"
    with ThreadPoolExecutor() as pool:
        threads = [pool.submit(keep_busy, session) for session in busy]
        try:
            for work in 4 * (goes_on, begins_again, lambda: module.Finalize(None), lambda: None):
                in_child(work)
        finally:
            stop.set()
    for thread in threads:
        thread.result()
    assert module.verify(host.session, host.public, part, module.finish(host.session)) == "CKR_OK"


def helper_dies() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    host = Host()
    module, part = host.module, bytes(100_000)
    assert module.SignInit(host.session, ml_dsa(), host.private) == "CKR_OK"
    assert module.SignUpdate(host.session, part, len(part)) == "CKR_OK"
    host.round_trip(module.open())  # Leaves an idle line too.
    (helper,) = children()
    os.kill(helper, signal.SIGKILL)
    os.waitid(os.P_PID, helper, os.WEXITED | os.WNOWAIT)
    assert module.finish(host.session) == "CKR_DEVICE_ERROR"
    host.round_trip()
    assert len(children()) == 1


def has_no_standard_streams() -> None:
    os.closerange(0, 3)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    host = Host()
    host.round_trip()
    assert host.module.Finalize(None) == "CKR_OK"


if __name__ == "__main__":
    globals()[sys.argv[1]]()
