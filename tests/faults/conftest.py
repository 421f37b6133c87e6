"""The end-to-end fixtures, for the tests of crashes, full disks, long runs and limits."""

import pytest

from tests.e2e.conftest import daemon, guarded, new_daemon

__all__ = ["daemon", "guarded", "new_daemon"]

pytest.register_assert_rewrite("ledger", "operations", "traffic")
