"""The kinds of panel, and the frame around them."""

from __future__ import annotations

from grafana_foundation_sdk.builders import common, dashboard, heatmap, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.heatmap import HeatmapColorMode
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from deploy.grafana import queries

SOURCE = options.DataSourceRef(type_val="prometheus", uid="${datasource}")
PERCENTILES = {"p50": 0.5, "p99": 0.99, "p99.9": 0.999}


def _query(expression: str, legend: str, index: int = 0) -> prometheus.Dataquery:
    query = prometheus.Dataquery().datasource(SOURCE).ref_id(chr(ord("A") + index))
    return query.expr(expression).legend_format(legend).range()


def graph(title: str, about: str, unit: str, lines: dict[str, str]) -> timeseries.Panel:
    """`lines` maps each legend to its query."""
    legend = common.VizLegendOptions().show_legend(True).placement(options.LegendPlacement.BOTTOM)
    panel = timeseries.Panel().title(title).description(about).datasource(SOURCE).unit(unit)
    for index, (name, expression) in enumerate(lines.items()):
        panel.with_target(_query(expression, name, index))
    return panel.legend(legend).axis_soft_min(0).span(8).height(8)


def percentiles(title: str, about: str, histogram: str, by: str = "") -> timeseries.Panel:
    prefix = "{{" + by + "}} " if by else ""
    lines = {prefix + name: queries.quantile(q, histogram, by) for name, q in PERCENTILES.items()}
    return graph(title, about, "s", lines)


def heat_map(title: str, about: str, unit: str, histogram: str) -> heatmap.Panel:
    buckets = _query(queries.rate(f"{histogram}_bucket", by="le"), "{{le}}")
    colours = heatmap.HeatmapColorOptions().mode(HeatmapColorMode.SCHEME).scheme("Oranges")
    return (
        heatmap.Panel()
        .title(title)
        .description(about)
        .datasource(SOURCE)
        .with_target(buckets.format(PromQueryFormat.HEATMAP))
        .calculate(False)  # The daemon's buckets are the rows.
        .color(colours.steps(64))
        .filter_values(heatmap.FilterValueRange().le(1e-9))
        .y_axis(heatmap.YAxisConfig().unit(unit))
        .span(8)
        .height(8)
    )


def figure(title: str, about: str, unit: str, expression: str, legend: str = "") -> stat.Panel:
    """The latest value, or with `legend` that text."""
    return (
        stat.Panel()
        .title(title)
        .description(about)
        .datasource(SOURCE)
        .unit(unit)
        .with_target(_query(expression, legend).instant())
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .text_mode(options.BigValueTextMode.NAME if legend else options.BigValueTextMode.VALUE)
        .color_mode(options.BigValueColorMode.NONE)
        .span(6)
        .height(4)
    )


def board(name: str, rows: dict[str, list[Builder[model.Panel]]]) -> model.Dashboard:
    instances = (
        dashboard.QueryVariable("instance")
        .datasource(SOURCE)
        .query("label_values(pqsign_build_info, instance)")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .multi(True)
        .include_all(True)
        .all_value(".+")
        .current(model.VariableOption(text="All", value="$__all"))
    )
    siblings = dashboard.DashboardLink("pqsign").type(model.DashboardLinkType.DASHBOARDS)
    result = (
        dashboard.Dashboard(f"pqsign: {name}")
        .uid(f"pqsign-{name}")
        .tags(["pqsign"])
        .link(siblings.tags(["pqsign"]).keep_time(True).include_vars(True))
        .readonly()
        .refresh("10s")
        .time("now-30m", "now")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .with_variable(dashboard.DatasourceVariable("datasource").type("prometheus"))
        .with_variable(instances)
    )
    for title, panels in rows.items():
        result.with_row(dashboard.Row(title))
        for panel in panels:
            result.with_panel(panel)
    built = result.build()
    for number, each in enumerate(built.panels or [], start=1):
        each.id_val = number
    return built
