"""The alert rules and Prometheus's settings, under promtool."""

import re
import subprocess
from pathlib import Path

from tools.cache import ROOT
from tools.monitoring import PROMTOOL

SETTINGS = ROOT / "deploy/prometheus"
CASES = Path(__file__).with_name("alerts_test.yaml")


def promtool(*arguments: str | Path) -> None:
    subprocess.run([PROMTOOL.ensure() / "promtool", *arguments], check=True)


def test_settings_are_valid():
    promtool("check", "config", SETTINGS / "prometheus.yaml")


def test_rules_fire_when_they_should_and_only_then():
    promtool("test", "rules", CASES)


def test_every_rule_is_seen_both_firing_and_silent():
    rules = set(re.findall(r"- alert: (\w+)", (SETTINGS / "alerts.yaml").read_text()))
    assert set(re.findall(r"- alertname: (\w+)", CASES.read_text())) == rules
    assert set(re.findall(r"- \{ alertname: (\w+)", CASES.read_text())) == rules
