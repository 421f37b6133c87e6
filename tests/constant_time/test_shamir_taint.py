"""No branch or address depends on a secret or a share, in splitting or recovering."""

import pytest

import checkers

COMMAND = checkers.under_valgrind(checkers.HERE / "shamir")


def test_nothing_leaks():
    result = checkers.run(COMMAND)
    assert result.returncode == 0, result.stderr.decode()
    assert b"checked Shamir" in result.stdout


@pytest.mark.parametrize("leak", ["branch", "address"])
def test_a_planted_leak_is_caught(leak):
    result = checkers.run(COMMAND, leak)
    assert result.returncode == checkers.LEAK_STATUS
    assert b"Leak" in result.stderr
