"""A pytest plug-in. It marks the tests that cannot hold under AddressSanitizer."""

import inspect

import pytest

from tools.sanitizers import LEFT_OUT_PYTHON_TESTS


def pytest_collection_modifyitems(items):
    for item in items:
        text = item.nodeid + inspect.getsource(item.function)
        for sign, reason in LEFT_OUT_PYTHON_TESTS.items():
            if sign in text:
                item.add_marker(pytest.mark.skip(reason=reason))
