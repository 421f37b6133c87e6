"""Reads a running process's memory, as root can."""

import contextlib
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

# Runs a command as on a kernel without memfd_secret, whose pages no test could look into.
_HIDE_MEMFD_SECRET = """
import ctypes, errno, os, struct, sys
LOAD_NUMBER, IF_EQUAL, RETURN, FAIL, ALLOW = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
steps = [(LOAD_NUMBER, 0, 0, 0), (IF_EQUAL, 0, 1, 447), (RETURN, 0, 0, FAIL | errno.ENOSYS)]
code = b"".join(struct.pack("HBBI", *step) for step in [*steps, (RETURN, 0, 0, ALLOW)])
buffer = ctypes.create_string_buffer(code)
program = struct.pack("HP", 4, ctypes.addressof(buffer))
PR_SET_NO_NEW_PRIVS, PR_SET_SECCOMP, FILTER = 38, 22, 2
prctl = ctypes.CDLL(None).prctl
assert prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == prctl(PR_SET_SECCOMP, FILTER, program) == 0
os.execvp(sys.argv[1], sys.argv[1:])
"""
WITHOUT_MEMFD_SECRET = [sys.executable, "-c", _HIDE_MEMFD_SECRET]


class Mapping(NamedTuple):
    start: int
    end: int
    name: str
    flags: set[str]


def mappings(pid: int) -> list[Mapping]:
    pattern = r"^(\w+)-(\w+) \S+ \S+ \S+ \S+ *([^\n]*)$.*?^VmFlags: ([^\n]*)$"
    smaps = Path(f"/proc/{pid}/smaps").read_text()
    return [
        Mapping(int(start, 16), int(end, 16), name, set(flags.split()))
        for start, end, name, flags in re.findall(pattern, smaps, re.MULTILINE | re.DOTALL)
    ]


def writable_memory(pid: int) -> tuple[bytes, bytes]:
    """The ordinary and the locked. Not even root can read the pages of memfd_secret."""
    # The heap may shrink between listing a mapping and reading it. Only a whole scan counts.
    for _ in range(5):
        with contextlib.suppress(OSError):
            return _scan(pid)
    return _scan(pid)


def _scan(pid: int) -> tuple[bytes, bytes]:
    parts: dict[bool, list[bytes]] = {False: [], True: []}
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        for start, end, name, flags in mappings(pid):
            if "wr" in flags and "secretmem" not in name:
                pages = os.pread(memory.fileno(), end - start, start)
                if len(pages) != end - start:
                    raise OSError(f"the mapping at {start:x} has shrunk")
                parts["lo" in flags].append(pages.strip(b"\0"))
    return b"".join(parts[False]), b"".join(parts[True])


def holds(memory: bytes, secret: bytes) -> bool:
    """Also finds half of it, as a vector register or the allocator might leave."""
    return any(secret[i : i + 16] in memory for i in range(0, len(secret) - 15, 16))
