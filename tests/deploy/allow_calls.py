"""`allow_calls.py CALL,... PROGRAM...` runs a program whose other system calls fail with EPERM."""

import ctypes
import errno
import os
import sys

ALLOW = ctypes.c_uint32(0x7FFF0000)
REFUSE = ctypes.c_uint32(0x00050000 | errno.EPERM)

seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(REFUSE))
for name in sys.argv[1].split(","):
    number = seccomp.seccomp_syscall_resolve_name(name.encode())
    if number >= 0:  # The others are of other architectures.
        assert seccomp.seccomp_rule_add_array(rules, ALLOW, number, 0, None) == 0, name
assert seccomp.seccomp_load(rules) == 0
os.execvp(sys.argv[2], sys.argv[2:])
