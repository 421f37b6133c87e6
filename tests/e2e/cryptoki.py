"""The module's raw C interface, for the calls and mistakes that python-pkcs11 will not make."""

import ctypes
import re
import struct
from ctypes import byref, c_ulong, c_void_p
from typing import Any

from tools.toolchain import CONDA, PKCS11_MODULE

_HEADER = (CONDA["pkcs11"].path / "include/p11-kit-1/p11-kit/pkcs11.h").read_text()
_ENTRIES = re.findall(r"CK_C_\w+\s+(C_\w+);", _HEADER)
CK = {
    name: int(number, 0)
    for name, number in re.findall(r"#define (CK[A-Z]_\w+)\s+\((\w+?)UL\)", _HEADER)
}
_RESULTS = {number: name for name, number in CK.items() if name.startswith("CKR_")}
SERIAL_SESSION = 4


def words(*values: Any) -> Any:
    """A structure of numbers and pointers, which keeps alive what it points to."""
    kept = [ctypes.create_string_buffer(v, len(v)) if isinstance(v, bytes) else v for v in values]
    made = (c_ulong * len(kept))(*(v if isinstance(v, int) else ctypes.addressof(v) for v in kept))
    made.kept = kept
    return made


def ml_dsa(hedge: int = 0, context: bytes = b"") -> Any:
    return words(CK["CKM_ML_DSA"], words(hedge, context, len(context)), 24)


class Cryptoki:
    """`module.Sign(...)` calls C_Sign in the 3.2 list, and returns the name of its result."""

    def __init__(self, path: object = PKCS11_MODULE) -> None:
        self.library = ctypes.CDLL(str(path))
        interface = ctypes.POINTER(c_void_p * 3)()
        assert self.library.C_GetInterface(None, None, byref(interface), c_ulong(0)) == 0
        self._table = (c_void_p * (len(_ENTRIES) + 1)).from_address(interface.contents[1])
        assert bytes(self._table)[:2] == b"\3\2"

    def __getattr__(self, name: str) -> Any:
        function = ctypes.CFUNCTYPE(c_ulong)(self._table[_ENTRIES.index(f"C_{name}") + 1])
        return lambda *arguments: _RESULTS[
            function(*(c_ulong(a) if isinstance(a, int) else a for a in arguments))
        ]

    def open(self) -> int:
        session = c_ulong()
        assert self.OpenSession(0, SERIAL_SESSION, None, None, byref(session)) == "CKR_OK"
        return session.value

    def find(self, session: int, label: bytes, kind: str = "CKO_PRIVATE_KEY") -> int:
        wanted = words(
            *(CK["CKA_CLASS"], struct.pack("L", CK[kind]), 8), *(CK["CKA_LABEL"], label, len(label))
        )
        handle, count = c_ulong(), c_ulong()
        assert self.FindObjectsInit(session, wanted, 2) == "CKR_OK"
        assert self.FindObjects(session, byref(handle), 1, byref(count)) == "CKR_OK"
        assert (self.FindObjectsFinal(session), count.value) == ("CKR_OK", 1)
        return handle.value

    def finish(self, session: int, message: bytes | None = None) -> bytes | str:
        """C_Sign or, with no message, C_SignFinal. Returns the signature or the error."""
        signature, size = ctypes.create_string_buffer(5000), c_ulong(5000)
        if message is None:
            result = self.SignFinal(session, signature, byref(size))
        else:
            result = self.Sign(session, message, len(message), signature, byref(size))
        return signature.raw[: size.value] if result == "CKR_OK" else result

    def sign(self, session: int, key: int, message: bytes, mechanism: Any = None) -> bytes | str:
        result = self.SignInit(session, mechanism or ml_dsa(), key)
        return self.finish(session, message) if result == "CKR_OK" else result

    def verify(self, session: int, key: int, message: bytes, signature: bytes) -> str:
        assert self.VerifyInit(session, ml_dsa(), key) == "CKR_OK"
        return self.Verify(session, message, len(message), signature, len(signature))
