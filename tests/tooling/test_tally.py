"""The last line of `./run test` never hides a failure."""

import pytest

from tools.tally import Tally

PASS = '<testcase classname="Suite" name="Good"/>'
FAIL = '<testcase classname="Suite" name="Bad"><failure/><failure/></testcase>'
ERROR = '<testcase classname="Suite" name="Broken"><error/></testcase>'
SKIP = '<testcase classname="Suite"><skipped message="a.cc:1&#10;no vectors&#10;"/></testcase>'
DISABLED = '<testcase classname="Suite" status="notrun"/>'


def summary(tmp_path, succeeded, xml):
    report = tmp_path / "report.xml"
    if xml is not None:
        report.write_text(xml)
    tally = Tally()
    tally.add("run", succeeded, [report])
    return str(tally).splitlines()


def test_counts_and_names_each_outcome(tmp_path):
    xml = f"<testsuite>{PASS}{FAIL}{ERROR}{SKIP}{SKIP}{DISABLED}</testsuite>"
    assert summary(tmp_path, False, xml) == [
        "SKIPPED 2 in run Suite: no vectors",
        "SKIPPED 1 in run Suite: disabled",
        "FAILED run Suite Bad",
        "FAILED run Suite Broken",
        "1 passed, 2 failed",
    ]


def test_crash_after_the_last_test_is_a_failure(tmp_path):
    lines = summary(tmp_path, False, f"<testsuite>{PASS}</testsuite>")
    assert lines == ["FAILED run", "1 passed, 1 failed"]


@pytest.mark.parametrize("xml", [None, f"<testsuite>{PASS}"], ids=["missing", "truncated"])
def test_unreadable_report_is_a_failure(tmp_path, xml):
    assert summary(tmp_path, True, xml) == ["FAILED run", "0 passed, 1 failed"]
