"""A pytest plug-in. It fits the end-to-end tests to AddressSanitizer."""

import inspect
import shutil
import tempfile
from pathlib import Path

import pytest

from tools import toolchain
from tools.sanitizers import ASAN_BIN, LEFT_OUT_PYTHON_TESTS


def pytest_configure(config):
    """The PKCS #11 module's hosts have no sanitizer, but the helper beside it can have one."""
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    shutil.copy(ASAN_BIN / "client/pkcs11" / toolchain.PKCS11_HELPER.name, folder.name)
    toolchain.PKCS11_MODULE = Path(shutil.copy(toolchain.PKCS11_MODULE, folder.name))


def pytest_collection_modifyitems(items):
    for item in items:
        text = item.nodeid + inspect.getsource(item.function)
        for sign, reason in LEFT_OUT_PYTHON_TESTS.items():
            if sign in text:
                item.add_marker(pytest.mark.skip(reason=reason))
