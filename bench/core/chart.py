"""The rows of one algorithm as an SVG: a panel for each case, and a bar for each contender."""

from __future__ import annotations

from html import escape

from bench.core.cases import CASES
from bench.core.rows import Row

CHARTED = ("sign", "sign-batch", "verify", "verify-batch", "verify-cold", "keygen")

_OURS = {
    "avx512": ("pqsign AVX-512", "#2f81f7"),
    "avx2": ("pqsign AVX2", "#5aa2f5"),
    "portable": ("pqsign portable", "#8fbdf0"),
}
_PEER_COLOUR = "#9aa4ae"

_COLUMNS = 2
_MARGIN, _HEADING, _PANEL_WIDTH, _PANEL_GAP = 20, 70, 420, 42
_NAME_WIDTH, _LONGEST_BAR, _BAR_PITCH, _BAR_HEIGHT = 108, 190, 20, 14

# It paints its own background, so it stays legible when the page's theme is not the system's.
_STYLE = """
text { font: 13px system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
.card { fill: #ffffff; stroke: #d1d9e0 }
.title { font-size: 17px }
.title, .strong { font-weight: 600 }
.name { text-anchor: end }
.quiet { fill: #59636e }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .card { fill: #0d1117; stroke: #3d444d }
  .quiet { fill: #9198a1 }
}
"""


def _text(x: float, y: float, content: str, style: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{style}">{escape(content)}</text>'


def _time(microseconds: float) -> str:
    return f"{microseconds:.{1 if microseconds < 100 else 0}f} µs"


def _panel(rows: list[Row], left: int, top: int) -> list[str]:
    rows = sorted(rows, key=lambda row: row.microseconds)
    peers = sorted(rows[0].peer_microseconds.items(), key=lambda peer: peer[1])
    bars = [
        (*_OURS[row.backend], row.microseconds, f" ({row.speedup:.1f}x)", "") for row in rows
    ] + [(name, _PEER_COLOUR, microseconds, "", "quiet") for name, microseconds in peers]
    shortest_time = min(microseconds for _, _, microseconds, _, _ in bars)

    title = f"{CASES[rows[0].case].title} (speed-up over {rows[0].against})"
    parts = [_text(left, top, title, "strong")]
    x = left + _NAME_WIDTH
    for place, (name, colour, microseconds, note, style) in enumerate(bars, start=1):
        y = top + 2 + place * _BAR_PITCH
        width = _LONGEST_BAR * shortest_time / microseconds
        parts += [
            _text(x - 8, y, name, f"name {style}".strip()),
            f'<rect x="{x}" y="{y - 12}" width="{width:.1f}" height="{_BAR_HEIGHT}" rx="2"'
            f' fill="{colour}"/>',
            _text(x + width + 6, y, _time(microseconds) + note, style),
        ]
    return parts


def draw(rows: list[Row], algorithm: str, cpu: str) -> str:
    by_case = ([r for r in rows if (r.algorithm, r.case) == (algorithm, case)] for case in CHARTED)
    panels = list(filter(None, by_case))
    panel_height = _PANEL_GAP + _BAR_PITCH * (len(panels[0]) + len(panels[0][0].peer_microseconds))
    width = _MARGIN + _COLUMNS * _PANEL_WIDTH
    height = _HEADING + panel_height * -(-len(panels) // _COLUMNS)
    title = f"{algorithm} on one core of {cpu}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
        f' width="{width}" height="{height}" role="img">',
        f"<title>{escape(title)}</title>",
        f"<style>{_STYLE}</style>",
        f'<rect class="card" x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="6"/>',
        _text(_MARGIN, 32, title, "title"),
        _text(
            _MARGIN,
            52,
            "Bars show operations per second, so longer is faster. Labels give the time of one.",
            "quiet",
        ),
    ]
    for place, panel in enumerate(panels):
        line, column = divmod(place, _COLUMNS)
        parts += _panel(panel, _MARGIN + column * _PANEL_WIDTH, _HEADING + 16 + line * panel_height)
    return "\n".join([*parts, "</svg>\n"])
