"""A client for a running Prometheus, and the dashboards' queries to ask it."""

import json
import math
import urllib.parse
import urllib.request
from typing import Any

from api import TIMEOUT_SECONDS
from tools.cache import ROOT

DASHBOARDS = ROOT / "deploy/grafana/dashboards"


def panel_queries() -> dict[str, str]:
    """From the JSON that Grafana is given, with its variables filled in as Grafana would."""
    queries = {}
    for file in sorted(DASHBOARDS.glob("*.json")):
        for panel in json.loads(file.read_text())["panels"]:
            if panel["type"] == "row":
                assert not panel["panels"], "a collapsed row would hide its panels from the tests"
                continue
            assert panel["targets"], panel["title"]
            for target in panel["targets"]:
                query = target["expr"].replace("$instance", ".+").replace("$__rate_interval", "5m")
                queries[f"{file.stem}: {panel['title']}: {target['refId']}"] = query
    return queries


class Prometheus:
    def __init__(self, address: str) -> None:
        self._address = address
        self._direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(self, path: str, **parameters: str) -> Any:
        url = f"http://{self._address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        with self._direct.open(url, timeout=TIMEOUT_SECONDS) as reply:
            return json.load(reply)["data"]

    def values(self, query: str) -> list[float]:
        """Without NaN and the infinities, which a panel does not draw."""
        values = (float(series["value"][1]) for series in self.get("query", query=query)["result"])
        return [value for value in values if math.isfinite(value)]
