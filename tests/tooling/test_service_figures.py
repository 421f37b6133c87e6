"""The service benchmark's arithmetic, on made-up rounds."""

from bench.service import table
from bench.service.figures import summarise


def rounds(*values):
    return [{"value": value, "server_us": 10 * value} for value in values]


def test_one_stalled_round_does_not_decide_a_figure():
    row = summarise("batch", "avx2", rounds(2.5, 0.1, 2.2))
    assert (row.value, row.met, row.readings) == (2.2, True, {"server_us": 22})


def test_each_back_end_has_its_own_target():
    assert summarise("batch", "avx2", rounds(3)).met
    assert ">= 4.2 MISSED" in table.lines(summarise("batch", "avx512", rounds(3)))


def test_an_upper_bound_and_no_bound():
    rows = [
        summarise(name, "avx2", rounds(n))
        for name, n in [("tail", 4), ("tail", 6), ("added-cpu", 6)]
    ]
    assert [row.met for row in rows] == [True, False, None]
    assert table.footer(rows) == "1 of 2 targets met."
