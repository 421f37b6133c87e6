"""Gives the shared helpers pytest's detailed assertions, before any folder imports them."""

import pytest

pytest.register_assert_rewrite("harness", "office", "stored_format")
