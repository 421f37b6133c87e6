"""Counts test results from JUnit XML."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree


@dataclass
class Tally:
    passed: int = 0
    failed: list[str] = field(default_factory=list)  # Names.
    skipped: Counter[str] = field(default_factory=Counter)  # By suite and reason.

    def add(self, name: str, succeeded: bool, reports: Iterable[Path] = ()) -> None:
        """Adds one run. If it failed and its reports blame no test, it counts as one failure."""
        failures = len(self.failed)
        for report in reports:
            try:
                cases = ElementTree.parse(report).iter("testcase")
            except (OSError, ElementTree.ParseError):
                succeeded = False
                continue
            for case in cases:
                self._add_case(f"{name} {case.get('classname', '')}".strip(), case)
        if not succeeded and len(self.failed) == failures:
            self.failed.append(name)

    def count(self, name: str, succeeded: bool) -> None:
        """Adds one test that has no report."""
        self.passed += succeeded
        self.add(name, succeeded)

    def _add_case(self, suite: str, case: ElementTree.Element) -> None:
        skip = case.find("skipped")
        if case.find("failure") is not None or case.find("error") is not None:
            self.failed.append(f"{suite} {case.get('name')}")
        elif skip is not None:
            # GoogleTest puts the source line first.
            reason = skip.get("message", "").strip().rpartition("\n")[2]
            self.skipped[f"{suite}: {reason}"] += 1
        elif case.get("status") == "notrun":
            self.skipped[f"{suite}: disabled"] += 1
        else:
            self.passed += 1

    def __str__(self) -> str:
        lines = [f"SKIPPED {count} in {what}" for what, count in self.skipped.items()]
        lines += [f"FAILED {name}" for name in self.failed]
        return "\n".join([*lines, f"{self.passed} passed, {len(self.failed)} failed"])
